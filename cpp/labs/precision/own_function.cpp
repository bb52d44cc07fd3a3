#include "labs/precision/own_function.hpp"

#include "glsl/program.hpp"
#include "wgsl/module.hpp"

namespace rp::precision {
namespace {

constexpr std::size_t kMostPlaces = 4096;
constexpr auto kHighPrecision = "precision highp float; precision highp int; ";

std::string commaList(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) text.append(text.empty() ? "" : ", ").append(item);
  return text;
}

// Values enter and leave as floats, or as the bits of anything else.
ValueType carrierOf(Numbers numbers, int rows = 1) {
  return {numbers == Numbers::Float ? Numbers::Float : Numbers::Unsigned, rows};
}

std::string declared(Language language, const std::string& name, const ValueType& type) {
  return language == Language::Wgsl ? name + ": " + type.nameIn(language)
                                    : type.nameIn(language) + " " + name;
}

std::string called(const std::string& name, const std::vector<std::string>& arguments) {
  return name + "(" + commaList(arguments) + ")";
}

std::string scalarName(std::size_t index) {
  return "rp_scalar" + std::to_string(index);
}

// WGSL's % on floats.
std::string remainderFunctions() {
  std::string text;
  for (int rows = 1; rows <= 4; ++rows) {
    const std::string type = ValueType{.rows = rows}.nameIn(Language::GlslEs);
    for (const std::string& divisor : {type, std::string("float")}) {
      text.append(type).append(" rp_remainder(").append(type).append(" x, ").append(divisor);
      text.append(" y) { return x - y * trunc(x / y); } ");
      if (rows == 1) break;
    }
  }
  return text;
}

// The function `rp_own`, which takes the scalars and gives four. It is on one line up to `value`.
std::string wrapper(const OwnFunction& own, std::string value, std::optional<ValueType> result) {
  const Language language = own.language;
  const bool wgsl = language == Language::Wgsl;
  std::vector<std::string> scalars;
  std::vector<std::string> arguments;
  std::string body;
  for (const auto& [name, type] : own.parameters) {
    std::vector<std::string> parts;
    for (int i = 0; i < type.rows * type.columns; ++i) {
      parts.push_back(
          called(ValueType{type.numbers}.nameIn(language), {scalarName(scalars.size())}));
      scalars.push_back(declared(language, scalarName(scalars.size()), carrierOf(type.numbers)));
    }
    arguments.push_back(parameterName(arguments.size()));
    body.append(wgsl ? "let " : "").append(declared(language, arguments.back(), type));
    body.append(" = ").append(called(type.nameIn(language), parts)).append("; ");
  }
  if (!own.name.empty()) value = called(own.name, arguments);
  if (wgsl) body += "let ";
  if (result) {
    body += declared(language, "rp_result", *result) + " = ";
  } else if (wgsl) {
    body += "rp_result = ";
  }

  const Numbers numbers = result.value_or(ValueType{}).numbers;
  std::vector<std::string> channels;
  for (int i = 0; i < 4; ++i) {
    std::string channel = result && i < result->rows ? "rp_result" : "0";
    if (channel != "0" && result->rows > 1) channel.append("[").append(std::to_string(i)) += ']';
    channels.push_back(called(carrierOf(numbers).nameIn(language), {channel}));
  }
  const std::string four = carrierOf(numbers, 4).nameIn(language);
  const std::string head = wgsl ? "fn " + called("rp_own", scalars) + " -> " + four
                                : kHighPrecision + (own.translated ? remainderFunctions() : "") +
                                      four + " " + called("rp_own", scalars);
  return head + " { " + body + value + "; return " + called(four, channels) + "; }\n";
}

std::shared_ptr<const ir::Shader> lowered(const OwnFunction& own, std::optional<ValueType> result) {
  const Language language = own.language;
  const bool wgsl = language == Language::Wgsl;
  std::string source = own.name.empty()
                           ? (wgsl ? "\n" : "#version 300 es\n") +
                                 wrapper(own, "\n" + joined(own.pieces, '\n'), result)
                           : spreadOut(own.pieces, language) + wrapper(own, "", result);
  std::vector<std::string> ports;
  std::vector<std::string> arguments;
  std::string vertex = "#version 300 es\n";
  for (const OwnInput& input : own.inputs()) {
    const std::string location = std::to_string(arguments.size());
    arguments.push_back(scalarName(arguments.size()));
    const std::string port = declared(language, arguments.back(), carrierOf(input.numbers));
    ports.push_back(std::string("@location(").append(location).append(") ").append(port));
    vertex.append("flat out ").append(port).append(";\n");
    if (!wgsl) source.append("flat in ").append(port).append(";\n");
  }
  const std::string four = carrierOf(result.value_or(ValueType{}).numbers, 4).nameIn(language);
  const std::string call = called("rp_own", arguments);
  if (wgsl) {
    source += "@fragment fn " + called("rp_main", ports) + " -> @location(0) " + four +
              " { return " + call + "; }";
    return wgsl::Module(source).lower(ir::Stage::Fragment, "rp_main", {}).shader;
  }
  source += "out " + four + " rp_out; void main() { rp_out = " + call + "; }";
  return glsl::link({.vertex = vertex + "void main() {}", .fragment = source}).fragment;
}

// Null, with the front end's message, if it is refused.
std::shared_ptr<const ir::Shader> attempt(const OwnFunction& own, std::optional<ValueType> result,
                                          std::string& message) {
  try {
    return lowered(own, result);
  } catch (const InputError& error) {
    message = error.what();
  } catch (const NotModelled& error) {
    message = error.what();
  }
  return nullptr;
}

void requireSelfContained(const OwnFunction& own) {
  const ir::Shader& shader = *own.shader;
  for (const ir::Instruction& instruction : shader.body) {
    if (instruction.op == ir::Op::DerivativeX || instruction.op == ir::Op::DerivativeY)
      refusePiece(own.text, own.pieceAt(instruction.line),
                  "a derivative needs neighbouring pixels; make it an input");
  }
  for (const Piece& piece : own.pieces) {
    if (piece.text.starts_with("gl_") || piece.text == "discard")
      refusePiece(own.text, piece, "this belongs to a draw, and there is none; use a parameter");
    if (own.language == Language::Wgsl && piece.text == "f16")
      refusePiece(own.text, piece, "f16 cannot be tried here; the probes measure its functions");
  }
  if (shader.registerCount + shader.variables.size() > kMostPlaces)
    throw InputError("it holds more than " + std::to_string(kMostPlaces) + " scalars at once");
}

}  // namespace

std::string ValueType::nameIn(Language language) const {
  const auto index = static_cast<std::size_t>(numbers);
  const std::string size = std::to_string(rows);
  if (columns > 1)
    return "mat" + std::to_string(columns) + "x" + size + (language == Language::Wgsl ? "f" : "");
  if (language == Language::Wgsl) {
    return rows == 1 ? std::array{"f32", "i32", "u32", "bool"}[index]
                     : "vec" + size + std::array{"f", "i", "u", "<bool>"}[index];
  }
  return rows == 1 ? std::array{"float", "int", "uint", "bool"}[index]
                   : std::array{"vec", "ivec", "uvec", "bvec"}[index] + size;
}

std::optional<ValueType> wgslTypeNamed(std::string_view name) {
  for (int numbers = 0; numbers < 4; ++numbers) {
    for (int shape = 0; shape < 16; ++shape) {
      const ValueType type{static_cast<Numbers>(numbers), 1 + shape % 4, 1 + shape / 4};
      if (type.nameIn(Language::Wgsl) == name) return type;
    }
  }
  return std::nullopt;
}

std::string parameterName(std::size_t index) {
  return "rp_parameter" + std::to_string(index);
}

std::string spreadOut(const Pieces& pieces, Language language) {
  const std::string head = language == Language::Wgsl
                               ? "\n\n"
                               : "#version 300 es\n" + std::string(kHighPrecision) + "\n";
  return head + joined(pieces, '\n');
}

std::vector<OwnInput> OwnFunction::inputs() const {
  std::vector<OwnInput> all;
  for (const auto& [whole, type] : parameters) {
    for (int i = 0; i < type.rows * type.columns; ++i) {
      std::string part = whole;
      if (type.columns > 1) part.append("[").append(std::to_string(i / type.rows)) += ']';
      if (type.rows > 1) part.append(".") += "xyzw"[i % type.rows];
      all.push_back({part, whole, type.numbers});
    }
  }
  return all;
}

const Piece& OwnFunction::pieceAt(std::uint32_t line) const {
  if (line >= kFirstPieceLine && line - kFirstPieceLine < pieces.size())
    return pieces[line - kFirstPieceLine];
  // Nothing else outside the text computes.
  const auto remainder = std::ranges::find(pieces, "rp_remainder", &Piece::text);
  return remainder == pieces.end() ? pieces.front() : *remainder;
}

std::string OwnFunction::declarations() const {
  return name.empty() ? wrapper(*this, joined(pieces, ' '), result)
                      : tidied(text) + "\n" + wrapper(*this, "", result);
}

std::string OwnFunction::call() const {
  const bool wgsl = language == Language::Wgsl;
  std::vector<std::string> arguments;
  for (const OwnInput& input : inputs()) {
    const std::string word = called("rp_word", {std::to_string(arguments.size()) + "u"});
    arguments.push_back(input.numbers == Numbers::Float
                            ? called(wgsl ? "bitcast<f32>" : "uintBitsToFloat", {word})
                            : word);
  }
  std::string four = called("rp_own", arguments);
  if (result.numbers != Numbers::Float) return four;
  return called(wgsl ? "bitcast<vec4u>" : "floatBitsToUint", {four});
}

bool OwnFunction::isWellTyped() const {
  std::string message;
  return attempt(*this, std::nullopt, message) != nullptr;
}

void OwnFunction::lower() {
  if (inputs().size() > kMaxOwnInputs)
    throw InputError("its inputs may hold " + std::to_string(kMaxOwnInputs) + " scalars in all");
  std::string message;
  if (!attempt(*this, std::nullopt, message))
    refuseAsWritten(text, pieces, kFirstPieceLine, message);
  for (int i = 0; i < 16; ++i) {
    result = {static_cast<Numbers>(i / 4), 1 + i % 4};
    shader = attempt(*this, result, message);
    if (shader) return requireSelfContained(*this);
  }
  throw InputError("the result must be a scalar or a vector of floats, integers or booleans");
}

}  // namespace rp::precision
