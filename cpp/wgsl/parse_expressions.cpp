#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <span>

#include "wgsl/parser.hpp"

namespace rp::wgsl {
namespace {

struct Spelling {
  std::string_view text;
  Operator op;
  int precedence = 0;
};

// WGSL demands brackets in many places where C does not, and agrees with it elsewhere.
constexpr auto kBinaryOperators = std::to_array<Spelling>({
    {"||", Operator::LogicalOr, 1},
    {"&&", Operator::LogicalAnd, 2},
    {"|", Operator::Or, 3},
    {"^", Operator::Xor, 4},
    {"&", Operator::And, 5},
    {"==", Operator::Equal, 6},
    {"!=", Operator::NotEqual, 6},
    {"<", Operator::Less, 6},
    {"<=", Operator::LessEqual, 6},
    {">", Operator::Greater, 6},
    {">=", Operator::GreaterEqual, 6},
    {"<<", Operator::ShiftLeft, 7},
    {">>", Operator::ShiftRight, 7},
    {"+", Operator::Add, 8},
    {"-", Operator::Subtract, 8},
    {"*", Operator::Multiply, 9},
    {"/", Operator::Divide, 9},
    {"%", Operator::Remainder, 9},
});

constexpr auto kUnaryOperators = std::to_array<Spelling>({
    {"-", Operator::Negate},
    {"!", Operator::Not},
    {"~", Operator::Complement},
    {"&", Operator::AddressOf},
    {"*", Operator::Dereference},
});

const Spelling* spelled(std::span<const Spelling> operators, const Token& token) {
  if (token.kind != TokenKind::Symbol) return nullptr;
  for (const Spelling& spelling : operators)
    if (spelling.text == token.text) return &spelling;
  return nullptr;
}

std::optional<Literal> floatLiteral(std::string_view text) {
  Literal literal{ScalarType::AbstractFloat};
  const bool hex = text.find_first_of("xX") != std::string_view::npos;
  const bool mayHaveSuffix = !hex || text.find_first_of("pP") != std::string_view::npos;
  if (mayHaveSuffix && (text.ends_with('f') || text.ends_with('h'))) {
    literal.type = text.ends_with('f') ? ScalarType::F32 : ScalarType::F16;
    text.remove_suffix(1);
  }
  const std::string digits(text);
  char* end = nullptr;
  literal.real = std::strtod(digits.c_str(), &end);
  if (*end != '\0' || !std::isfinite(literal.real)) return std::nullopt;
  return literal;
}

std::optional<Literal> numberLiteral(std::string_view text) {
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  if (text.find_first_of(hex ? ".pP" : ".eEfh") != std::string_view::npos)
    return floatLiteral(text);
  Literal literal{ScalarType::AbstractInt};
  if (text.ends_with('i') || text.ends_with('u')) {
    literal.type = text.ends_with('i') ? ScalarType::I32 : ScalarType::U32;
    text.remove_suffix(1);
  }
  if (hex) text.remove_prefix(2);
  const char* end = std::to_address(text.end());
  const auto [stop, error] =
      std::from_chars(std::to_address(text.begin()), end, literal.whole, hex ? 16 : 10);
  if (error != std::errc() || stop != end) return std::nullopt;
  return literal;
}

void append(Expression& parent, Expression&& operand) {
  parent.callsOrIndexes = parent.callsOrIndexes || operand.callsOrIndexes;
  parent.operands.push_back(std::move(operand));
}

// Puts a new node in the place of `inner`, which becomes its first operand.
void enclose(Expression& inner, Expression::Form form, std::uint32_t line) {
  Expression outer{.form = form, .line = line};
  append(outer, std::move(inner));
  inner = std::move(outer);
}

}  // namespace

Expression Parser::expression(int leastPrecedence) {
  Expression left = unary();
  for (bool first = true;; first = false) {
    const Spelling* found = spelled(kBinaryOperators, peek());
    if (found == nullptr || found->precedence < leastPrecedence) return left;
    const std::uint32_t line = next().line;
    if (first) enclose(left, Expression::Form::Chain, line);
    left.operators.push_back(found->op);
    left.operatorLines.push_back(line);
    descend();
    append(left, expression(found->precedence + 1));
    --depth_;
  }
}

Expression Parser::unary() {
  descend();
  const std::uint32_t line = peek().line;
  const Spelling* found = spelled(kUnaryOperators, peek());
  if (found != nullptr) next();
  Expression made = found != nullptr ? unary() : postfixes(primary());
  if (found != nullptr) {
    enclose(made, Expression::Form::Unary, line);
    made.op = found->op;
  }
  --depth_;
  return made;
}

Expression Parser::primary() {
  if (accept("(")) {
    Expression inner = expression();
    expect(")");
    return inner;
  }
  const Token& token = peek();
  if (token.kind == TokenKind::Number) {
    const std::optional<Literal> literal = numberLiteral(token.text);
    if (!literal) unexpected("a number within its type's range");
    return {.line = next().line, .literal = *literal};
  }
  if (accept("true") || accept("false"))
    return {.line = token.line, .literal = {ScalarType::Bool, token.text == "true" ? 1 : 0}};
  if (token.kind != TokenKind::Name) unexpected("an expression");
  Expression made = name();
  if (accept("(")) {
    made.form = Expression::Form::Call;
    made.callsOrIndexes = true;
    made.operands = expressions(")");
  }
  return made;
}

Expression Parser::name() {
  Expression made{.form = Expression::Form::Name, .line = peek().line};
  made.name = identifier();
  if (const auto found = localsByName_.find(made.name); found != localsByName_.end()) {
    made.local = found->second.back();
  } else {
    mentions_.push_back(made.name);
  }
  if (peek().kind == TokenKind::TemplateStart) {
    next();
    made.templates = expressions(">");
  }
  return made;
}

Expression Parser::postfixes(Expression base) {
  const int outerDepth = depth_;
  while (sees("[") || sees(".")) {
    descend();
    const Token& token = next();
    if (token.text == ".") {
      enclose(base, Expression::Form::Member, token.line);
      base.name = identifier();
    } else {
      enclose(base, Expression::Form::Index, token.line);
      base.callsOrIndexes = true;
      append(base, expression());
      expect("]");
    }
  }
  depth_ = outerDepth;
  return base;
}

std::vector<Expression> Parser::expressions(std::string_view closer) {
  std::vector<Expression> all;
  for (bool first = true; listContinues(closer, first); first = false) all.push_back(expression());
  return all;
}

std::optional<Operator> Parser::compoundAssignment() {
  Token bare = peek();
  if (!bare.text.ends_with('=')) return std::nullopt;
  bare.text.remove_suffix(1);
  const Spelling* found = spelled(kBinaryOperators, bare);
  if (found == nullptr || found->op > Operator::ShiftRight) return std::nullopt;
  next();
  return found->op;
}

}  // namespace rp::wgsl
