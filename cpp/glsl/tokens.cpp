#include "glsl/tokens.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"

namespace rp::glsl {
namespace {

bool isDigit(char c) {
  return c >= '0' && c <= '9';
}

bool isWordCharacter(char c) {
  return isDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

std::size_t lineBreakLength(std::string_view text, std::size_t at) {
  if (at >= text.size() || (text[at] != '\n' && text[at] != '\r')) return 0;
  return text.substr(at, 2) == "\r\n" ? 2 : 1;
}

class Lexer {
 public:
  Lexer(std::string_view source, std::string& joined) {
    joined.reserve(source.size());
    for (std::size_t at = 0; at < source.size();) {
      const auto plainEnd = std::find_if(source.begin() + at, source.end(), [](char c) {
        return c == '\\' || c == '\n' || c == '\r';
      });
      joined.append(source.substr(at, plainEnd - source.begin() - at));
      at = plainEnd - source.begin();
      if (at == source.size()) break;
      const bool backslash = source[at] == '\\';
      const std::size_t length = lineBreakLength(source, backslash ? at + 1 : at);
      if (length == 0) {
        joined += source[at++];
        continue;
      }
      if (!backslash) joined += '\n';
      lineStarts_.push_back(joined.size());
      at += length + (backslash ? 1 : 0);
    }
    text_ = joined;
  }

  Tokens all() {
    Tokens tokens;
    for (;;) {
      Token token{.startsLine = tokens.empty()};
      skipSpace(token);
      if (at_ == text_.size()) return tokens;
      token.line = line();
      const std::size_t start = at_;
      token.kind = skipToken();
      token.text = text_.substr(start, at_ - start);
      tokens.push_back(token);
    }
  }

 private:
  char peek(std::size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }

  std::uint32_t line() {
    while (linesPassed_ < lineStarts_.size() && lineStarts_[linesPassed_] <= at_) ++linesPassed_;
    return static_cast<std::uint32_t>(linesPassed_ + 1);
  }

  void skipSpace(Token& next) {
    for (;; next.afterSpace = true) {
      const char c = peek();
      if (c == ' ' || (c >= '\t' && c <= '\r')) {
        next.startsLine |= c == '\n';
        ++at_;
      } else if (c == '/' && peek(1) == '/') {
        at_ = std::min(text_.find('\n', at_), text_.size());
      } else if (c == '/' && peek(1) == '*') {
        const std::size_t end = text_.find("*/", at_ + 2);
        if (end == std::string_view::npos) refuse(line(), "a comment is not closed");
        at_ = end + 2;
      } else {
        return;
      }
    }
  }

  TokenKind skipToken() {
    if (isDigit(peek()) || (peek() == '.' && isDigit(peek(1)))) {
      skipNumber();
      return TokenKind::Number;
    }
    if (isWordCharacter(peek())) {
      while (isWordCharacter(peek())) ++at_;
      return TokenKind::Name;
    }
    at_ += punctuationLength();
    return TokenKind::Punctuation;
  }

  void skipNumber() {
    const bool hexadecimal = peek(1) == 'x' || peek(1) == 'X';
    while (isWordCharacter(peek()) || peek() == '.') {
      const bool exponent = !hexadecimal && (peek() == 'e' || peek() == 'E');
      at_ += exponent && (peek(1) == '+' || peek(1) == '-') ? 2 : 1;
    }
  }

  std::size_t punctuationLength() const {
    const auto among = [&](std::string_view set) {
      return set.find(peek()) != std::string_view::npos;
    };
    if (peek(1) == peek() && among("<>")) return peek(2) == '=' ? 3 : 2;
    if (peek(1) == peek() && among("+-&|^#")) return 2;
    return peek(1) == '=' && among("+-*/%<>=!&|^") ? 2 : 1;
  }

  std::string_view text_;
  std::vector<std::size_t> lineStarts_;  // of each physical line but the first
  std::size_t linesPassed_ = 0;
  std::size_t at_ = 0;
};

}  // namespace

Tokens tokenize(std::string_view source, TextStore& store) {
  return Lexer(source, store.emplace_back()).all();
}

Word integerOf(const Token& token) {
  std::string_view digits = token.text;
  if (digits.ends_with('u') || digits.ends_with('U')) digits.remove_suffix(1);
  std::uint64_t radix = digits.starts_with('0') ? 8 : 10;
  if (digits.size() > 2 && (digits.starts_with("0x") || digits.starts_with("0X"))) {
    radix = 16;
    digits.remove_prefix(2);
  }
  if (token.kind != TokenKind::Number) refuse(token.line, inQuotes(token.text) + " is no integer");
  std::uint64_t value = 0;
  for (const char c : digits) {
    const std::uint64_t digit =
        std::string_view("0123456789abcdef").find(static_cast<char>(c | 0x20));
    if (digit >= radix) refuse(token.line, inQuotes(token.text) + " is no integer");
    value = value * radix + digit;
    if (value > 0xffffffff) refuse(token.line, inQuotes(token.text) + " does not fit in 32 bits");
  }
  return static_cast<Word>(value);
}

void refuse(std::uint32_t line, const std::string& reason) {
  throw InputError("line " + std::to_string(line) + ": " + reason);
}

std::string inQuotes(std::string_view text) {
  if (text.empty()) return "the end";
  std::string shown(text.substr(0, 80));
  std::ranges::replace_if(shown, [](char c) { return c < ' ' || c > '~'; }, '?');
  return "'" + shown + "'";
}

int precedenceOf(const Token& token) {
  // clang-format off
  static constexpr std::array<std::pair<std::string_view, int>, 19> kPrecedences{{
      {"*", 11}, {"/", 11}, {"%", 11}, {"+", 10}, {"-", 10}, {"<<", 9}, {">>", 9},
      {"<", 8}, {">", 8}, {"<=", 8}, {">=", 8}, {"==", 7}, {"!=", 7},
      {"&", 6}, {"^", 5}, {"|", 4}, {"&&", 3}, {"^^", 2}, {"||", 1}}};
  // clang-format on
  for (const auto& [text, precedence] : kPrecedences)
    if (token.is(text)) return precedence;
  return 0;
}

}  // namespace rp::glsl
