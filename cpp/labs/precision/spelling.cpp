#include "labs/precision/spelling.hpp"

#include <charconv>

#include "glsl/tokens.hpp"
#include "numeric/builtins.hpp"
#include "wgsl/lexer.hpp"

namespace rp::precision {
namespace {

Pieces wgslPieces(const std::string& source) {
  Pieces pieces;
  int depth = 0;
  std::size_t offset = 0;
  for (const wgsl::Token& token : wgsl::tokenize(source)) {
    if (token.kind == wgsl::TokenKind::End) break;
    // The halves of a `--` that is no decrement do not point into the source.
    const bool inSource = std::less_equal()(source.data(), token.text.data()) &&
                          std::less()(token.text.data(), source.data() + source.size());
    offset = inSource ? token.text.data() - source.data() : source.find('-', offset);
    depth += token.kind == wgsl::TokenKind::TemplateStart ? 1 : 0;
    pieces.push_back({std::string(token.text), offset, token.text.size(),
                      token.kind == wgsl::TokenKind::Name, depth > 0});
    depth -= token.kind == wgsl::TokenKind::TemplateEnd ? 1 : 0;
    offset += token.text.size();
  }
  return pieces;
}

Pieces glslPieces(std::string source) {
  // With continued lines joined here, the tokens keep their offsets.
  for (std::size_t at = 0; (at = source.find("\\\n", at)) != std::string::npos;)
    source.replace(at, 2, "  ");
  glsl::TextStore store;
  Pieces pieces;
  bool inDirective = false;
  for (const glsl::Token& token : glsl::tokenize(source, store)) {
    const std::size_t offset = token.text.data() - store.back().data();
    if (inDirective && !token.startsLine) {
      pieces.back().text.append(token.afterSpace ? " " : "").append(token.text);
      pieces.back().length = offset + token.text.size() - pieces.back().offset;
      continue;
    }
    inDirective = token.startsLine && token.is("#");
    pieces.push_back(
        {std::string(token.text), offset, token.text.size(), token.kind == glsl::TokenKind::Name});
  }
  return pieces;
}

// Takes every "line N: " off the front of a front end's message, and gives the first N.
std::size_t takeLine(std::string& message) {
  std::size_t first = 0;
  for (std::size_t at = 0; (at = message.find("line ")) != std::string::npos;) {
    std::size_t line = 0;
    const char* end = message.data() + message.size();
    const char* stop = std::from_chars(message.data() + at + 5, end, line).ptr;
    if (line == 0 || !std::string_view(stop, end).starts_with(": ")) break;
    if (first == 0) first = line;
    message.erase(0, stop + 2 - message.data());
  }
  return first;
}

std::vector<std::string_view> commonFunctions() {
  std::vector<std::string_view> names = {"dot",    "cross", "normalize", "reflect",    "refract",
                                         "select", "mod",   "bitcast",   "inversesqrt"};
  for (const Builtin& each : builtins()) {
    if (each.name[0] != '_') names.push_back(each.name);
  }
  return names;
}

}  // namespace

std::string tidied(std::string_view text) {
  std::string source(text);
  if (source.starts_with("\xef\xbb\xbf")) source.replace(0, 3, "   ");
  for (std::size_t at = 0; (at = source.find('\r', at)) != std::string::npos;) {
    const bool beforeLf = source.compare(at, 2, "\r\n") == 0;
    source[at] = beforeLf ? ' ' : '\n';
    if (beforeLf && at > 0 && source[at - 1] == '\\') std::swap(source[at - 1], source[at]);
  }
  if (const std::size_t at = source.find("#version"); at != std::string::npos) {
    const std::size_t length = std::min(source.find('\n', at), source.size()) - at;
    source.replace(at, length, length, ' ');
  }
  return source;
}

Pieces piecesOf(std::string_view text, Language language) {
  try {
    return language == Language::Wgsl ? wgslPieces(tidied(text)) : glslPieces(tidied(text));
  } catch (const InputError& error) {
    std::string reason = error.what();
    const std::size_t line = takeLine(reason);
    const std::string source = tidied(text);
    std::size_t start = 0;
    for (std::size_t i = 1; i < line; ++i) start = source.find('\n', start) + 1;
    if (reason.starts_with("unexpected character")) {
      const std::size_t at =
          source.find(static_cast<char>(std::stoi(reason.substr(reason.rfind(' ')))), start);
      refusePiece(text, {.offset = at, .length = 1}, "WGSL has no " + inQuotes(text.substr(at, 1)));
    }
    refusePiece(
        text,
        {.offset = start, .length = std::min(source.find('\n', start), source.size()) - start},
        reason);
  }
}

std::string joined(const Pieces& pieces, char separator) {
  std::string text;
  for (const Piece& piece : pieces) text.append(piece.text).push_back(separator);
  return text;
}

LineAndColumn positionOf(std::string_view text, std::size_t offset) {
  const std::string before = tidied(text).substr(0, offset);
  const std::size_t start = before.rfind('\n') + 1;
  return {static_cast<std::size_t>(std::ranges::count(before, '\n')) + 1,
          spanOf(text.substr(start, offset - start), text.substr(start)).to + 1};
}

void refusePiece(std::string_view text, const Piece& piece, const std::string& reason) {
  TextSpan span = spanOf(text.substr(piece.offset, piece.length), text);
  span.to = std::max(span.to, span.from + 1);
  const auto [line, column] = positionOf(text, piece.offset);
  const std::size_t last = column + span.to - span.from - 1;
  std::string place;
  if (positionOf(text, text.size()).line > 1) place = "line " + std::to_string(line) + ", ";
  place += last > column ? "columns " + std::to_string(column) + "-" + std::to_string(last)
                         : "column " + std::to_string(column);
  throw InputError(place + ": " + reason, {.span = span});
}

void refuseAsWritten(std::string_view text, const Pieces& pieces, std::size_t firstLine,
                     const std::string& message) {
  std::string reason = message;
  const std::size_t line = takeLine(reason);
  const std::vector<std::string_view> known = commonFunctions();
  for (const Piece& piece : pieces) {
    const bool defined = std::ranges::count(pieces, piece.text, &Piece::text) > 1 && line != 0;
    if (!reason.starts_with("The WGSL function " + piece.text + " ") &&
        (defined || !reason.starts_with("no function '" + piece.text + "'")))
      continue;
    const bool ofOther = std::ranges::find(known, piece.text) != known.end();
    refusePiece(text, piece,
                inQuotes(piece.text) + " is not a function" +
                    (ofOther ? " of this language, or takes other arguments"
                             : "; " + suggestion(piece.text, known)));
  }
  if (line < firstLine) throw InputError(reason);
  if (line - firstLine >= pieces.size()) {
    const std::size_t end = pieces.empty() ? 0 : pieces.back().offset + pieces.back().length;
    if (reason.starts_with("expected ")) {
      reason =
          "the text ends where it needs " +
          reason.substr(9, std::min(reason.find(", and found"), reason.find(" but found")) - 9);
    } else if (reason.starts_with("did not expect")) {
      reason = "the text ends too early";
    }
    refusePiece(text, {.offset = end}, reason);
  }
  const Piece& piece = pieces[line - firstLine];
  if (piece.text == "^" && reason.find("opera") != std::string::npos)
    reason = "^ is not a power, and needs integers; write pow(x, y)";
  if (piece.text == "," && reason.starts_with("expected ;"))
    reason = "a comma only separates arguments; write a decimal point";
  if (reason.starts_with("the operands of") || reason.starts_with("no overload"))
    reason += "; GLSL ES converts nothing by itself, so a float is written 2.0 and not 2";
  // The person's own names were replaced.
  if (const std::size_t at = reason.find(piece.text); at != std::string::npos && piece.isName)
    reason.replace(at, piece.text.size(), text.substr(piece.offset, piece.length));
  refusePiece(text, piece, reason);
}

}  // namespace rp::precision
