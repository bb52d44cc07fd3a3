#include "labs/precision/expression.hpp"

#include <stdexcept>

#include "wgsl/syntax.hpp"

namespace rp::precision {
namespace {

Expression callOf(std::string_view name, std::vector<Expression> operands) {
  const auto found = std::ranges::find(builtins(), name, &Builtin::name);
  if (found == builtins().end() || found->arity != std::ssize(operands))
    throw std::logic_error("a model calls an unknown function, " + std::string(name));
  return {.kind = Expression::Kind::Call,
          .index = static_cast<std::size_t>(found - builtins().begin()),
          .operands = std::move(operands)};
}

Expression combined(wgsl::Operator op, std::vector<Expression> operands) {
  using enum Expression::Kind;
  if (op == wgsl::Operator::Remainder) return callOf("_remainder", std::move(operands));
  return {.kind = std::array{Add, Subtract, Multiply, Divide}.at(static_cast<std::size_t>(op)),
          .operands = std::move(operands)};
}

Expression modelOf(const wgsl::Expression& written) {
  using Form = wgsl::Expression::Form;
  std::vector<Expression> operands;
  operands.reserve(written.operands.size());
  for (const wgsl::Expression& operand : written.operands) operands.push_back(modelOf(operand));
  switch (written.form) {
    case Form::Literal:
      return {.number = written.literal.real + static_cast<double>(written.literal.whole)};
    case Form::Name:
      return {.kind = Expression::Kind::Variable,
              .index = static_cast<std::size_t>(written.name[0] - 'a')};
    case Form::Unary: return {.kind = Expression::Kind::Negate, .operands = std::move(operands)};
    case Form::Call: return callOf(written.name, std::move(operands));
    default: break;
  }
  Expression left = operands[0];
  for (std::size_t i = 1; i < operands.size(); ++i)
    left = combined(written.operators.at(i - 1), {left, operands[i]});
  return left;
}

}  // namespace

double Expression::value(const Inputs& inputs) const {
  Values x{};
  for (std::size_t i = 0; i < operands.size(); ++i) x[i] = operands[i].value(inputs);
  switch (kind) {
    case Kind::Number: return number;
    case Kind::Variable: return inputs[index];
    case Kind::Negate: return -x[0];
    case Kind::Add: return x[0] + x[1];
    case Kind::Subtract: return x[0] - x[1];
    case Kind::Multiply: return x[0] * x[1];
    case Kind::Divide: return x[0] / x[1];
    case Kind::Call: break;
  }
  return builtins()[index].exact(x);
}

Expression parseModel(std::string_view text) {
  const std::string source = "const model = " + std::string(text) + ";";
  return modelOf(*wgsl::parse(source).declarations[0].value);
}

}  // namespace rp::precision
