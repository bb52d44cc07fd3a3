#include <cmath>
#include <numbers>

#include "numeric/elementary.hpp"
#include "wgsl/builtins.hpp"

namespace rp::wgsl {
namespace {

using ir::Op;
using Reals = std::array<double, 3>;
using Operands = std::array<ir::Value, 3>;

double naturalExp(double x) {
  return elementary::exp2(x * std::numbers::log2e);
}

double naturalLog(double x) {
  return elementary::log2(x) * std::numbers::ln2;
}

// A whole exponent is multiplied out, so that `u32(pow(10.0, 2.0))` cannot come to 99.
double abstractPower(double base, double exponent) {
  if (exponent != std::trunc(exponent) || std::abs(exponent) > 1024)
    return elementary::pow(base, exponent);
  double power = 1;
  for (auto rest = static_cast<unsigned>(std::abs(exponent)); rest != 0; rest /= 2) {
    if (rest % 2 == 1) power *= base;
    base *= base;
  }
  return exponent < 0 ? 1 / power : power;
}

double otherLeg(double x) {
  return std::sqrt((1 - x) * (1 + x));
}

double hyperbolicTangent(double x) {
  return std::copysign(1 - 2 / (naturalExp(2 * std::abs(x)) + 1), x);
}

double smoothStep(Reals x) {
  const double t = std::clamp((x[2] - x[0]) / (x[1] - x[0]), 0.0, 1.0);
  return t * t * (3 - 2 * t);
}

template <Op Operation>
ir::Value direct(ir::Builder& b, Operands x) {
  return b.op(Operation, x[0], x[1], x[2]);
}

template <ir::Value (*Formula)(ir::Builder&, ir::Value)>
ir::Value ofFirst(ir::Builder& b, Operands x) {
  return Formula(b, x[0]);
}

template <Op Axis, ir::DerivativeControl Control>
ir::Value derivative(ir::Builder& b, Operands x) {
  return b.derivative(Axis, x[0], Control);
}

template <ir::DerivativeControl Control>
ir::Value filterWidth(ir::Builder& b, Operands x) {
  return ir::fwidth(b, x[0], Control);
}

struct FloatFunction {
  std::string_view name;
  std::size_t arity;
  ir::Value (*lower)(ir::Builder&, Operands);
  double (*evaluate)(Reals) = nullptr;  // for abstract arguments, if it takes them
};

using Control = ir::DerivativeControl;

constexpr auto kFloatFunctions = std::to_array<FloatFunction>({
    {"floor", 1, direct<Op::Floor>, [](Reals x) { return std::floor(x[0]); }},
    {"ceil", 1, direct<Op::Ceil>, [](Reals x) { return std::ceil(x[0]); }},
    {"trunc", 1, direct<Op::Trunc>, [](Reals x) { return std::trunc(x[0]); }},
    {"round", 1, direct<Op::RoundEven>, [](Reals x) { return std::nearbyint(x[0]); }},
    {"fract", 1, direct<Op::Fract>, [](Reals x) { return x[0] - std::floor(x[0]); }},
    {"sqrt", 1, direct<Op::Sqrt>, [](Reals x) { return std::sqrt(x[0]); }},
    {"inverseSqrt", 1, direct<Op::InverseSqrt>, [](Reals x) { return 1 / std::sqrt(x[0]); }},
    {"exp", 1, direct<Op::Exp>, [](Reals x) { return naturalExp(x[0]); }},
    {"exp2", 1, direct<Op::Exp2>, [](Reals x) { return elementary::exp2(x[0]); }},
    {"log", 1, direct<Op::Log>, [](Reals x) { return naturalLog(x[0]); }},
    {"log2", 1, direct<Op::Log2>, [](Reals x) { return elementary::log2(x[0]); }},
    {"pow", 2, direct<Op::Pow>, [](Reals x) { return abstractPower(x[0], x[1]); }},
    {"sin", 1, direct<Op::Sin>, [](Reals x) { return elementary::sin(x[0]); }},
    {"cos", 1, direct<Op::Cos>, [](Reals x) { return elementary::cos(x[0]); }},
    {"tan", 1, ofFirst<ir::tan>,
     [](Reals x) { return elementary::sin(x[0]) / elementary::cos(x[0]); }},
    {"asin", 1, direct<Op::Asin>, [](Reals x) { return elementary::atan2(x[0], otherLeg(x[0])); }},
    {"acos", 1, direct<Op::Acos>, [](Reals x) { return elementary::atan2(otherLeg(x[0]), x[0]); }},
    {"atan", 1, ofFirst<ir::atan>, [](Reals x) { return elementary::atan2(x[0], 1); }},
    {"atan2", 2, direct<Op::Atan2>, [](Reals x) { return elementary::atan2(x[0], x[1]); }},
    {"sinh", 1, ofFirst<ir::sinh>,
     [](Reals x) { return (naturalExp(x[0]) - naturalExp(-x[0])) / 2; }},
    {"cosh", 1, ofFirst<ir::cosh>,
     [](Reals x) { return (naturalExp(x[0]) + naturalExp(-x[0])) / 2; }},
    {"tanh", 1, ofFirst<ir::tanh>, [](Reals x) { return hyperbolicTangent(x[0]); }},
    {"asinh", 1, ofFirst<ir::asinh>,
     [](Reals x) {
       return std::copysign(naturalLog(std::abs(x[0]) + std::sqrt(x[0] * x[0] + 1)), x[0]);
     }},
    {"acosh", 1, ofFirst<ir::acosh>,
     [](Reals x) { return naturalLog(x[0] + std::sqrt(x[0] * x[0] - 1)); }},
    {"atanh", 1, ofFirst<ir::atanh>,
     [](Reals x) { return naturalLog((1 + x[0]) / (1 - x[0])) / 2; }},
    {"radians", 1, ofFirst<ir::radians>, [](Reals x) { return x[0] * std::numbers::pi / 180; }},
    {"degrees", 1, ofFirst<ir::degrees>, [](Reals x) { return x[0] * 180 / std::numbers::pi; }},
    {"mix", 3, direct<Op::Mix>, [](Reals x) { return x[0] * (1 - x[2]) + x[1] * x[2]; }},
    {"fma", 3,
     [](ir::Builder& b, Operands x) { return b.op(Op::Add, b.op(Op::Multiply, x[0], x[1]), x[2]); },
     [](Reals x) { return x[0] * x[1] + x[2]; }},
    {"saturate", 1,
     [](ir::Builder& b, Operands x) { return ir::clamp(b, x[0], b.real(0), b.real(1)); },
     [](Reals x) { return std::clamp(x[0], 0.0, 1.0); }},
    {"step", 2, [](ir::Builder& b, Operands x) { return ir::step(b, x[0], x[1]); },
     [](Reals x) { return x[0] <= x[1] ? 1.0 : 0.0; }},
    {"smoothstep", 3,
     [](ir::Builder& b, Operands x) { return ir::smoothstep(b, x[0], x[1], x[2]); }, smoothStep},
    {"quantizeToF16", 1, direct<Op::QuantizeToHalf>},
    {"dpdx", 1, derivative<Op::DerivativeX, Control::Default>},
    {"dpdxCoarse", 1, derivative<Op::DerivativeX, Control::Coarse>},
    {"dpdxFine", 1, derivative<Op::DerivativeX, Control::Fine>},
    {"dpdy", 1, derivative<Op::DerivativeY, Control::Default>},
    {"dpdyCoarse", 1, derivative<Op::DerivativeY, Control::Coarse>},
    {"dpdyFine", 1, derivative<Op::DerivativeY, Control::Fine>},
    {"fwidth", 1, filterWidth<Control::Default>},
    {"fwidthCoarse", 1, filterWidth<Control::Coarse>},
    {"fwidthFine", 1, filterWidth<Control::Fine>},
});

Object applyFloatFunction(Context& c, const FloatFunction& function, BuiltinCall& call) {
  call.expectArguments(function.arity);
  Objects& arguments = call.arguments;
  if (function.evaluate == nullptr)
    arguments[0] = convertedScalars(c, std::move(arguments[0]), ScalarType::F32);
  const ScalarType type = unify(c, arguments, true);
  std::vector<Scalar> parts(commonWidth(arguments));
  call.expectOneShape(function.name == "mix" && arguments[2].type->isScalar() ? 2 : function.arity);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    Reals reals{};
    Operands operands{};
    for (std::size_t k = 0; k < arguments.size(); ++k) {
      reals[k] = arguments[k].component(i).real;
      operands[k] = arguments[k].component(i).value;
    }
    parts[i] = isAbstract(type) ? abstractFloat(function.evaluate(reals))
                                : rounded(c.b, type, function.lower(c.b, operands));
  }
  return vectorOf(c, std::move(parts));
}

// In two exact steps, since one float cannot hold every power of two that may be needed.
ir::Value timesPowerOfTwo(ir::Builder& b, ir::Value x, ir::Value exponent) {
  const ir::Value held =
      b.op(Op::SignedMin, b.op(Op::SignedMax, exponent, b.integer(-252)), b.integer(254));
  const ir::Value half = b.op(Op::SignedShiftRight, held, b.integer(1));
  for (const ir::Value part : {half, b.op(Op::IntSubtract, held, half)}) {
    const ir::Value biased = b.op(Op::IntAdd, part, b.integer(127));
    x = b.op(Op::Multiply, x, b.op(Op::BitsToFloat, b.op(Op::ShiftLeft, biased, b.integer(23))));
  }
  return x;
}

Object loadExponent(Context& c, BuiltinCall& call) {
  call.expectArguments(2);
  Object& x = call.arguments[0];
  unify(c, {&x, 1}, true);
  if (!call.arguments[1].isConstExpression) x = concretized(c, std::move(x));
  const Object exponents = convertedScalars(c, call.arguments[1], ScalarType::I32);
  std::vector<Scalar> parts(commonWidth(call.arguments));
  call.expectOneShape(2);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Scalar& part = x.component(i);
    const Scalar& exponent = exponents.component(i);
    parts[i] =
        isAbstract(part.type)
            ? abstractFloat(std::ldexp(part.real, static_cast<int>(constantWhole(c, exponent))))
            : rounded(c.b, part.type, timesPowerOfTwo(c.b, part.value, exponent.value));
  }
  return vectorOf(c, std::move(parts));
}

std::array<Scalar, 2> fractionAndExponent(ir::Builder& b, const Scalar& x) {
  if (isAbstract(x.type)) {
    int exponent = 0;
    const double fraction = std::frexp(x.real, &exponent);
    return {abstractFloat(fraction), abstractInt(exponent)};
  }
  const ir::Value bits = b.op(Op::FloatToBits, b.op(Op::Abs, x.value));
  const ir::Value biased = b.op(Op::UnsignedShiftRight, bits, b.integer(23));
  const ir::Value zero = b.integer(0);
  const ir::Value exponent = b.op(Op::Select, b.op(Op::IntEqual, biased, zero), zero,
                                  b.op(Op::IntSubtract, biased, b.integer(126)));
  return {Scalar{x.type, timesPowerOfTwo(b, x.value, b.op(Op::IntSubtract, zero, exponent))},
          Scalar{ScalarType::I32, exponent}};
}

std::array<Scalar, 2> fractionAndWhole(ir::Builder& b, const Scalar& x) {
  const Scalar whole = isAbstract(x.type) ? abstractFloat(std::trunc(x.real))
                                          : Scalar{x.type, b.op(Op::Trunc, x.value)};
  return {applyBinary(b, Operator::Subtract, x, whole), whole};
}

Object splitInTwo(Context& c, BuiltinCall& call, std::string_view secondName,
                  std::array<Scalar, 2> (*split)(ir::Builder&, const Scalar&)) {
  call.expectArguments(1);
  unify(c, call.arguments, true);
  const std::size_t width = commonWidth(call.arguments);
  std::vector<Scalar> parts(2 * width);
  for (std::size_t i = 0; i < width; ++i) {
    const std::array<Scalar, 2> both = split(c.b, call.arguments[0].parts[i]);
    parts[i] = both[0];
    parts[width + i] = both[1];
  }
  const Type* second = c.types.vector(parts.back().type, width);
  return {c.types.pair("fract", call.arguments[0].type, secondName, second), std::move(parts)};
}

}  // namespace

std::optional<Object> floatBuiltin(Context& c, BuiltinCall& call) {
  if (const FloatFunction* function = rowNamed(kFloatFunctions, call.name))
    return applyFloatFunction(c, *function, call);
  if (call.name == "ldexp") return loadExponent(c, call);
  if (call.name == "frexp") return splitInTwo(c, call, "exp", fractionAndExponent);
  if (call.name == "modf") return splitInTwo(c, call, "whole", fractionAndWhole);
  return std::nullopt;
}

}  // namespace rp::wgsl
