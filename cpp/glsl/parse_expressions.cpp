#include <cstdlib>

#include "glsl/parser.hpp"

namespace rp::glsl {
namespace {

void markChanged(const Expression* target) {
  while (target->form == Form::Member || target->form == Form::Index) target = target->operands[0];
  if (target->symbol) target->symbol->changes = true;
}

bool isAssignment(const Token& token) {
  return token.kind == TokenKind::Punctuation && token.text.ends_with('=') && !token.is("==") &&
         !token.is("!=") && !token.is("<=") && !token.is(">=");
}

}  // namespace

Expression* Parser::node(Form form, const Token& token, std::vector<const Expression*> operands) {
  const bool needsBranch =
      std::ranges::any_of(operands, [](const Expression* one) { return one->needsBranch; });
  return &unit_.expressions.emplace_back(
      Expression{form, token.line, token.text, std::move(operands), needsBranch});
}

// An assignment, an increment or a decrement.
Expression* Parser::change(Form form, const Token& token, std::vector<const Expression*> operands) {
  markChanged(operands[0]);
  Expression* result = node(form, token, std::move(operands));
  result->text.remove_suffix(1);
  result->needsBranch = true;
  return result;
}

const Expression* Parser::expression() {
  const Expression* result = assignment();
  while (peek().is(",")) {
    const Token& comma = take();
    result = node(Form::Comma, comma, {result, assignment()});
  }
  return result;
}

const Expression* Parser::assignment() {
  const Nesting nesting(depth_, peek().line);
  const Expression* left = binary(1);
  const Token& op = peek();
  if (accept("?")) {
    const Expression* ifTrue = expression();
    expect(":");
    return node(Form::Conditional, op, {left, ifTrue, assignment()});
  }
  if (!isAssignment(op)) return left;
  take();
  return change(Form::Assignment, op, {left, assignment()});
}

const Expression* Parser::binary(int leastPrecedence) {
  const Expression* left = unary();
  while (precedenceOf(peek()) >= leastPrecedence) {
    const Token& op = take();
    const Nesting nesting(depth_, op.line);
    const Form form = op.is("&&") || op.is("||") ? Form::ShortCircuit : Form::Binary;
    left = node(form, op, {left, binary(precedenceOf(op) + 1)});
  }
  return left;
}

const Expression* Parser::unary() {
  const Token& op = peek();
  const bool steps = op.is("++") || op.is("--");
  if (!steps && !op.is("-") && !op.is("+") && !op.is("!") && !op.is("~")) return postfix();
  const Nesting nesting(depth_, take().line);
  return steps ? change(Form::PrefixStep, op, {unary()}) : node(Form::Unary, op, {unary()});
}

const Expression* Parser::postfix() {
  for (const Expression* result = primary();;) {
    const Token& op = peek();
    if (accept("[")) {
      result = node(Form::Index, op, {result, expression()});
      expect("]");
    } else if (accept(".")) {
      const Token& name = peek();
      const bool isLength = takeName() == "length" && accept("(");
      if (isLength) expect(")");
      result = node(isLength ? Form::Length : Form::Member, name, {result});
    } else if (accept("++") || accept("--")) {
      result = change(Form::PostfixStep, op, {result});
    } else {
      return result;
    }
  }
}

const Expression* Parser::primary() {
  const Token& token = peek();
  if (token.is("(")) return bracketed();
  if (token.kind == TokenKind::Number) return number();
  if (token.kind != TokenKind::Name) unexpected();
  if (accept("true") || accept("false")) {
    Expression* literal = node(Form::Literal, token);
    literal->type.element = {Base::Bool};
    literal->bits = token.is("true") ? 1 : 0;
    return literal;
  }
  if (!startsType()) return peek(1).is("(") ? call() : variable();
  const TypeSyntax type = typeSpecifier(Precision::None);
  Expression* constructor = node(Form::Constructor, token, arguments());
  constructor->type = type;
  return constructor;
}

const Expression* Parser::number() {
  const Token& token = take();
  Expression* literal = node(Form::Literal, token);
  const auto has = [&](std::string_view characters) {
    return token.text.find_first_of(characters) != std::string_view::npos;
  };
  if (has("xX") || !has(".eE")) {
    literal->type.element = {has("uU") ? Base::Uint : Base::Int};
    literal->bits = integerOf(token);
    return literal;
  }
  const std::string text(token.text);
  char* end = nullptr;
  literal->type.element = {Base::Float};
  literal->bits = wordOf(std::strtof(text.c_str(), &end));
  const std::string_view suffix = end;
  if (!suffix.empty() && suffix != "f" && suffix != "F")
    refuse(token.line, inQuotes(text) + " is no number");
  return literal;
}

const Expression* Parser::variable() {
  const Token& name = take();
  const Meaning meaning = meaningOf(name.text);
  if (!meaning.symbol) {
    if (name.text.starts_with("gl_")) return node(Form::BuiltInVariable, name);
    refuse(name.line, inQuotes(name.text) + " is not declared");
  }
  Expression* result = node(Form::Variable, name);
  result->symbol = meaning.symbol;
  return meaning.isMember ? node(Form::Member, name, {result}) : result;
}

const Expression* Parser::call() {
  const Token& name = take();
  Expression* result = node(Form::Call, name, arguments());
  const auto& operands = result->operands;
  if (name.is("modf") && operands.size() == 2) markChanged(operands[1]);
  result->needsBranch |= name.is("modf") || name.text.starts_with("tex") ||
                         name.text.starts_with("dFd") || name.is("fwidth");
  const auto overloads = unit_.functions.find(name.text);
  if (overloads == unit_.functions.end()) return result;
  result->needsBranch = true;
  // Which overload is meant is not known yet.
  for (const Function& overload : overloads->second) {
    if (overload.parameters.size() != operands.size()) continue;
    for (std::size_t i = 0; i < operands.size(); ++i)
      if (overload.parameters[i]->storage != Storage::InParameter) markChanged(operands[i]);
  }
  return result;
}

std::vector<const Expression*> Parser::arguments() {
  std::vector<const Expression*> result;
  expect("(");
  if (peek(1).is(")")) accept("void");
  for (bool more = !peek().is(")"); more; more = accept(",")) result.push_back(assignment());
  expect(")");
  return result;
}

}  // namespace rp::glsl
