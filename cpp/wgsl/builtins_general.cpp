#include "wgsl/builtins.hpp"

namespace rp::wgsl {
namespace {

using Scalars = std::array<Scalar, 3>;

Scalar absolute(ir::Builder& b, const Scalars& x) {
  const ScalarType type = x[0].type;
  if (type == ScalarType::U32) return x[0];
  if (isFloat(type) && !isAbstract(type)) return {type, b.op(ir::Op::Abs, x[0].value)};
  return maximum(b, x[0], applyUnary(b, Operator::Negate, x[0]));
}

Scalar clamped(ir::Builder& b, const Scalars& x) {
  const ScalarType type = x[0].type;
  if (isFloat(type) && !isAbstract(type))
    return {type, ir::clamp(b, x[0].value, x[1].value, x[2].value)};
  return minimum(b, maximum(b, x[0], x[1]), x[2]);
}

Scalar signOf(ir::Builder& b, const Scalars& x) {
  const ScalarType type = x[0].type;
  if (!isFloat(type)) return clamped(b, {x[0], wholeNumber(b, type, -1), wholeNumber(b, type, 1)});
  if (!isAbstract(type)) return {type, b.op(ir::Op::Sign, x[0].value)};
  return abstractFloat((x[0].real > 0 ? 1 : 0) - (x[0].real < 0 ? 1 : 0));
}

struct NumberFunction {
  std::string_view name;
  std::size_t arity;
  Scalar (*apply)(ir::Builder&, const Scalars&);
};

constexpr auto kNumberFunctions = std::to_array<NumberFunction>({
    {"abs", 1, absolute},
    {"sign", 1, signOf},
    {"clamp", 3, clamped},
    {"min", 2, [](ir::Builder& b, const Scalars& x) { return minimum(b, x[0], x[1]); }},
    {"max", 2, [](ir::Builder& b, const Scalars& x) { return maximum(b, x[0], x[1]); }},
});

Object applyNumberFunction(Context& c, const NumberFunction& function, BuiltinCall& call) {
  call.expectArguments(function.arity);
  unify(c, call.arguments);
  std::vector<Scalar> parts(commonWidth(call.arguments));
  call.expectOneShape(function.arity);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    Scalars operands{};
    for (std::size_t k = 0; k < function.arity; ++k) operands[k] = call.arguments[k].component(i);
    parts[i] = function.apply(c.b, operands);
  }
  return vectorOf(c, std::move(parts));
}

Object selected(Context& c, BuiltinCall& call) {
  call.expectArguments(3);
  const std::span choices(call.arguments.data(), 2);
  const Object conditions = convertedScalars(c, call.arguments[2], ScalarType::Bool);
  unify(c, choices);
  if (!conditions.isConstExpression)
    for (Object& choice : choices) choice = concretized(c, std::move(choice));
  std::vector<Scalar> parts(commonWidth(call.arguments));
  call.expectOneShape(conditions.type->isScalar() ? 2 : 3);
  for (std::size_t i = 0; i < parts.size(); ++i)
    parts[i] =
        choose(c.b, conditions.component(i), choices[1].component(i), choices[0].component(i));
  return vectorOf(c, std::move(parts));
}

Object reduced(Context& c, BuiltinCall& call, Operator op) {
  call.expectArguments(1);
  const Object conditions = convertedScalars(c, call.arguments[0], ScalarType::Bool);
  Scalar result = conditions.parts[0];
  for (std::size_t i = 1; i < commonWidth(call.arguments); ++i)
    result = applyBinary(c.b, op, result, conditions.parts[i]);
  return vectorOf(c, {result});
}

}  // namespace

std::optional<Object> generalBuiltin(Context& c, BuiltinCall& call) {
  if (const NumberFunction* function = rowNamed(kNumberFunctions, call.name))
    return applyNumberFunction(c, *function, call);
  if (call.name == "select") return selected(c, call);
  if (call.name == "all") return reduced(c, call, Operator::And);
  if (call.name == "any") return reduced(c, call, Operator::Or);
  return std::nullopt;
}

}  // namespace rp::wgsl
