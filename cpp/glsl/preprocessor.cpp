#include "glsl/preprocessor.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "glsl/macros.hpp"

namespace rp::glsl {
namespace {

struct Extension {
  std::string_view inWebGl;
  std::string_view inGlsl;
  int version = 0;  // the only one that has it, or 0 for both
  bool modelled = false;
};

constexpr std::array<Extension, 14> kExtensions{{
    {"OES_standard_derivatives", "GL_OES_standard_derivatives", 100, true},
    {"EXT_shader_texture_lod", "GL_EXT_shader_texture_lod", 100, true},
    {"EXT_frag_depth", "GL_EXT_frag_depth", 100, true},
    {"WEBGL_draw_buffers", "GL_EXT_draw_buffers", 100, true},
    {"WEBGL_multi_draw", "GL_ANGLE_multi_draw", 0, true},
    {"WEBGL_blend_func_extended", "GL_EXT_blend_func_extended"},
    {"WEBGL_clip_cull_distance", "GL_ANGLE_clip_cull_distance", 300},
    {"WEBGL_shader_pixel_local_storage", "GL_ANGLE_shader_pixel_local_storage", 300},
    {"EXT_conservative_depth", "GL_EXT_conservative_depth", 300},
    {"NV_shader_noperspective_interpolation", "GL_NV_shader_noperspective_interpolation", 300},
    {"OES_sample_variables", "GL_OES_sample_variables", 300},
    {"OES_shader_multisample_interpolation", "GL_OES_shader_multisample_interpolation", 300},
    {"OVR_multiview2", "GL_OVR_multiview2", 300},
    {"OVR_multiview2", "GL_OVR_multiview", 300},
}};

// The integer expressions of #if and #line, once their macros are expanded. What && and || pass
// over is not `live`, and may divide by zero or use an undefined name.
class DirectiveExpression {
 public:
  DirectiveExpression(Tokens tokens, std::uint32_t line) : tokens_(std::move(tokens)), line_(line) {
    tokens_.emplace_back();
  }

  std::int32_t next() { return binary(1, true); }
  bool atEnd() const { return tokens_[at_].kind == TokenKind::End; }

 private:
  std::int32_t binary(int leastPrecedence, bool live) {
    std::int32_t left = unary(live);
    while (precedenceOf(tokens_[at_]) >= leastPrecedence) {
      const Token& op = tokens_[at_++];
      const bool decided = (op.is("&&") && left == 0) || (op.is("||") && left != 0);
      const Nesting nesting(depth_, line_);
      const std::int32_t right = binary(precedenceOf(op) + 1, live && !decided);
      left = live ? static_cast<std::int32_t>(apply(op, left, right)) : 0;
    }
    return left;
  }

  std::int32_t unary(bool live) {
    const Nesting nesting(depth_, line_);
    if (atEnd()) refuse(line_, "a directive's expression ends too soon");
    const Token& token = tokens_[at_++];
    if (token.is("+")) return unary(live);
    if (token.is("-")) return asInt(0U - static_cast<Word>(unary(live)));
    if (token.is("~")) return ~unary(live);
    if (token.is("!")) return unary(live) == 0;
    if (token.is("(")) {
      const std::int32_t value = binary(1, live);
      if (!tokens_[at_].is(")")) refuse(line_, "a directive's bracket is not closed");
      ++at_;
      return value;
    }
    if (token.kind != TokenKind::Name) return asInt(integerOf(token));
    if (live) refuse(line_, inQuotes(token.text) + " is not defined");
    return 0;
  }

  std::int64_t apply(const Token& op, std::int64_t a, std::int64_t b) const {
    if ((op.is("/") || op.is("%")) && b == 0) refuse(line_, "a directive divides by zero");
    if (op.is("*")) return a * b;
    if (op.is("/")) return a / b;
    if (op.is("%")) return a % b;
    if (op.is("+")) return a + b;
    if (op.is("-")) return a - b;
    if (op.is("<<")) return a << (b & 31);
    if (op.is(">>")) return a >> (b & 31);
    if (op.is("<")) return a < b;
    if (op.is(">")) return a > b;
    if (op.is("<=")) return a <= b;
    if (op.is(">=")) return a >= b;
    if (op.is("==")) return a == b;
    if (op.is("!=")) return a != b;
    if (op.is("&")) return a & b;
    if (op.is("^")) return a ^ b;
    if (op.is("|")) return a | b;
    if (op.is("&&")) return a != 0 && b != 0;
    if (op.is("||")) return a != 0 || b != 0;
    refuse(line_, "a directive cannot use " + inQuotes(op.text));
  }

  Tokens tokens_;
  std::uint32_t line_;
  std::size_t at_ = 0;
  int depth_ = 0;
};

class Preprocessor {
 public:
  Preprocessor(std::string_view source, const std::vector<std::string>& extensions,
               TextStore& store)
      : tokens_(tokenize(source, store)), extensions_(extensions), macros_(store) {}

  Preprocessed run() {
    readVersion();
    macros_.defineNumber("GL_ES", 1);
    macros_.defineNumber("GL_FRAGMENT_PRECISION_HIGH", 1);
    macros_.defineNumber("__FILE__", 0);
    macros_.defineNumber("__VERSION__", result_.version);
    for (const Extension& extension : kExtensions)
      if (isAvailable(extension)) macros_.defineNumber(extension.inGlsl, 1);
    result_.tokens = macros_.expand([this] { return nextOutsideDirectives(); });
    const std::uint32_t lastLine = tokens_.empty() ? 1 : tokens_.back().line;
    if (!groups_.empty()) refuse(lastLine, "an #if has no #endif");
    result_.tokens.push_back({.line = lastLine});
    return std::move(result_);
  }

 private:
  // From an #if to its #endif.
  struct Group {
    bool active = false;
    bool finished = false;  // no later branch can be taken
    bool pastElse = false;
  };

  bool isAvailable(const Extension& extension) const {
    return (extension.version == 0 || extension.version == result_.version) &&
           std::ranges::find(extensions_, extension.inWebGl) != extensions_.end();
  }

  bool isActive() const { return groups_.empty() || groups_.back().active; }

  Tokens restOfLine() {
    Tokens rest;
    while (at_ < tokens_.size() && !tokens_[at_].startsLine) rest.push_back(tokens_[at_++]);
    return rest;
  }

  void readVersion() {
    if (tokens_.size() < 2 || !tokens_[0].is("#") || !tokens_[1].is("version")) return;
    at_ = 2;
    const Tokens words = restOfLine();
    if (words.size() == 2 && words[0].is("300") && words[1].is("es"))
      result_.version = 300;
    else if (words.size() != 1 || !words[0].is("100"))
      refuse(tokens_[0].line, "WebGL has only the versions 100 and 300 es");
  }

  Token nextOutsideDirectives() {
    while (at_ < tokens_.size()) {
      const Token& token = tokens_[at_++];
      if (!token.startsLine || !token.is("#")) {
        if (isActive()) return token;
      } else if (at_ < tokens_.size() && !tokens_[at_].startsLine) {
        const Token& name = tokens_[at_++];
        const Tokens rest = restOfLine();
        if (!conditional(name, rest) && isActive()) directive(name, rest);
      }
    }
    return {};
  }

  bool conditional(const Token& name, const Tokens& rest) {
    if (name.is("if") || name.is("ifdef") || name.is("ifndef")) {
      const bool taken = isActive() && holds(name, rest);
      groups_.push_back({.active = taken, .finished = taken || !isActive()});
      return true;
    }
    if (!name.is("elif") && !name.is("else") && !name.is("endif")) return false;
    if (groups_.empty() || (groups_.back().pastElse && !name.is("endif")))
      refuse(name.line, "this #" + std::string(name.text) + " has no #if");
    Group& group = groups_.back();
    if (name.is("endif")) {
      groups_.pop_back();
      return true;
    }
    group.pastElse = name.is("else");
    group.active = !group.finished && (group.pastElse || holds(name, rest));
    group.finished |= group.active;
    return true;
  }

  bool holds(const Token& name, const Tokens& rest) {
    if (name.is("ifdef") || name.is("ifndef"))
      return macros_.isDefined(firstOf(name, rest).text) == name.is("ifdef");
    DirectiveExpression expression(macros_.expandDirective(rest), name.line);
    const bool result = expression.next() != 0;
    if (!expression.atEnd()) refuse(name.line, "a directive goes on after its expression");
    return result;
  }

  static const Token& firstOf(const Token& name, const Tokens& rest) {
    if (rest.empty()) refuse(name.line, "#" + std::string(name.text) + " is empty");
    return rest.front();
  }

  void directive(const Token& name, const Tokens& rest) {
    if (name.is("pragma")) {
      result_.allInvariant |= rest.size() > 3 && rest[1].is("invariant") && rest[3].is("all");
      return;
    }
    if (name.is("error")) refuse(name.line, "it reaches an #error");
    const Token& first = firstOf(name, rest);
    if (name.is("define")) return macros_.define(rest);
    if (name.is("undef")) return macros_.undefine(first.text);
    if (name.is("line")) return renumberLines(rest);
    if (name.is("extension")) return setExtension(rest);
    refuse(name.line, inQuotes(name.text) + " is no directive that can stand here");
  }

  void renumberLines(const Tokens& rest) {
    const std::uint32_t line = rest.back().line;
    DirectiveExpression expression(macros_.expandDirective(rest), line);
    macros_.setLineShift(std::int64_t{expression.next()} - line - 1);
    if (!expression.atEnd()) macros_.defineNumber("__FILE__", expression.next());
  }

  void setExtension(const Tokens& rest) {
    const Token& name = rest.front();
    if (rest.size() != 3 || !rest[1].is(":")) refuse(name.line, "#extension needs a behaviour");
    const bool enables = !rest[2].is("disable");
    for (const Extension& extension : kExtensions) {
      if (!isAvailable(extension) || !(name.is(extension.inGlsl) || name.is("all"))) continue;
      if (enables && !extension.modelled)
        throw NotModelled("The GLSL extension " + std::string(extension.inGlsl));
      if (extension.inGlsl == "GL_EXT_draw_buffers") result_.enablesDrawBuffers = enables;
      if (!name.is("all")) return;
    }
    if (rest[2].is("require"))
      refuse(name.line, "it requires " + inQuotes(name.text) + ", which the page did not enable");
  }

  Tokens tokens_;
  const std::vector<std::string>& extensions_;
  Macros macros_;
  std::vector<Group> groups_;
  std::size_t at_ = 0;
  Preprocessed result_;
};

}  // namespace

Preprocessed preprocess(std::string_view source, const std::vector<std::string>& extensions,
                        TextStore& store) {
  return Preprocessor(source, extensions, store).run();
}

}  // namespace rp::glsl
