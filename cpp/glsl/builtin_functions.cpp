#include "glsl/builtin_functions.hpp"

#include "glsl/operators.hpp"

namespace rp::glsl {
namespace {

using Scalars = std::array<Value, 3>;  // one component of each argument

// A call whose precision has been settled.
struct Call {
  Emitter& e;
  std::string_view name;
  const std::vector<Operand>& arguments;

  const Type& type(std::size_t index) const { return arguments[index].type; }
  const Values& operator[](std::size_t index) const { return arguments[index].scalars; }

  void require(bool holds) const {
    if (!holds) e.refuse("no overload of " + inQuotes(name) + " takes these arguments");
  }

  // The first `count` arguments are vectors of one type, and `extra` more follow.
  void requireVectors(std::size_t count, Base base, std::size_t extra = 0) const {
    require(arguments.size() == count + extra && type(0).isScalarOrVector() &&
            type(0).base == base);
    for (std::size_t i = 1; i < count; ++i) require(type(i) == type(0));
  }
};

// Works on each component by itself. The signature has a letter for each argument and then for the
// result: f, i, u and b for the four bases.
struct ComponentFunction {
  std::string_view name;
  std::string_view signature;
  Value (*apply)(Emitter&, const Scalars&);
};

template <Op op>
Value instruction(Emitter& e, const Scalars& x) {
  return e.op(op, x[0], x[1], x[2]);
}

template <Value (*formula)(ir::Builder&, Value)>
Value ofOne(Emitter& e, const Scalars& x) {
  return formula(e, x[0]);
}

template <Op min, Op max>
Value integerClamp(Emitter& e, const Scalars& x) {
  return e.op(min, e.op(max, x[0], x[1]), x[2]);
}

Value integerAbs(Emitter& e, const Scalars& x) {
  return e.op(Op::SignedMax, x[0], e.op(Op::IntSubtract, e.integer(0), x[0]));
}

Value integerSign(Emitter& e, const Scalars& x) {
  return integerClamp<Op::SignedMin, Op::SignedMax>(e, {x[0], e.integer(-1), e.integer(1)});
}

// Unlike WGSL, GLSL ES gives no meaning to edges in falling order.
Value risingSmoothstep(Emitter& e, const Scalars& x) {
  return e.guard(ir::Rule::RisingEdges, ir::smoothstep(e, x[0], x[1], x[2]), x[0], x[1]);
}

// clang-format off
constexpr ComponentFunction kComponentFunctions[] = {
    {"radians", "ff", ofOne<ir::radians>},        {"degrees", "ff", ofOne<ir::degrees>},
    {"sin", "ff", instruction<Op::Sin>},          {"cos", "ff", instruction<Op::Cos>},
    {"asin", "ff", instruction<Op::Asin>},        {"acos", "ff", instruction<Op::Acos>},
    {"tan", "ff", ofOne<ir::tan>},                {"atan", "ff", ofOne<ir::atan>},
    {"atan", "fff", instruction<Op::Atan2>},      {"pow", "fff", instruction<Op::Pow>},
    {"sinh", "ff", ofOne<ir::sinh>},              {"asinh", "ff", ofOne<ir::asinh>},
    {"cosh", "ff", ofOne<ir::cosh>},              {"acosh", "ff", ofOne<ir::acosh>},
    {"tanh", "ff", ofOne<ir::tanh>},              {"atanh", "ff", ofOne<ir::atanh>},
    {"exp", "ff", instruction<Op::Exp>},          {"log", "ff", instruction<Op::Log>},
    {"exp2", "ff", instruction<Op::Exp2>},        {"log2", "ff", instruction<Op::Log2>},
    {"sqrt", "ff", instruction<Op::Sqrt>},        {"inversesqrt", "ff", instruction<Op::InverseSqrt>},
    {"abs", "ff", instruction<Op::Abs>},          {"abs", "ii", integerAbs},
    {"sign", "ff", instruction<Op::Sign>},        {"sign", "ii", integerSign},
    {"floor", "ff", instruction<Op::Floor>},      {"ceil", "ff", instruction<Op::Ceil>},
    {"trunc", "ff", instruction<Op::Trunc>},      {"fract", "ff", instruction<Op::Fract>},
    {"round", "ff", instruction<Op::Round>},      {"roundEven", "ff", instruction<Op::RoundEven>},
    {"min", "fff", instruction<Op::Min>},         {"max", "fff", instruction<Op::Max>},
    {"min", "iii", instruction<Op::SignedMin>},   {"max", "iii", instruction<Op::SignedMax>},
    {"min", "uuu", instruction<Op::UnsignedMin>}, {"max", "uuu", instruction<Op::UnsignedMax>},
    {"isnan", "fb", instruction<Op::IsNan>},      {"isinf", "fb", instruction<Op::IsInf>},
    {"mix", "ffff", instruction<Op::Mix>},        {"not", "bb", ofOne<ir::logicalNot>},
    {"floatBitsToInt", "fi", instruction<Op::FloatToBits>},
    {"floatBitsToUint", "fu", instruction<Op::FloatToBits>},
    {"intBitsToFloat", "if", instruction<Op::BitsToFloat>},
    {"uintBitsToFloat", "uf", instruction<Op::BitsToFloat>},
    {"clamp", "iiii", integerClamp<Op::SignedMin, Op::SignedMax>},
    {"clamp", "uuuu", integerClamp<Op::UnsignedMin, Op::UnsignedMax>},
    {"clamp", "ffff", [](Emitter& e, const Scalars& x) { return ir::clamp(e, x[0], x[1], x[2]); }},
    {"mix", "ffbf", [](Emitter& e, const Scalars& x) { return e.op(Op::Select, x[2], x[1], x[0]); }},
    {"mod", "fff", [](Emitter& e, const Scalars& x) { return ir::flooredModulo(e, x[0], x[1]); }},
    {"step", "fff", [](Emitter& e, const Scalars& x) { return ir::step(e, x[0], x[1]); }},
    {"smoothstep", "ffff", risingSmoothstep},
    {"dFdx", "ff", [](Emitter& e, const Scalars& x) { return e.derivative(Op::DerivativeX, x[0]); }},
    {"dFdy", "ff", [](Emitter& e, const Scalars& x) { return e.derivative(Op::DerivativeY, x[0]); }},
    {"fwidth", "ff", [](Emitter& e, const Scalars& x) { return ir::fwidth(e, x[0]); }},
};

constexpr std::pair<std::string_view, std::string_view> kRelations[] = {
    {"lessThan", "<"},    {"lessThanEqual", "<="},    {"equal", "=="},
    {"greaterThan", ">"}, {"greaterThanEqual", ">="}, {"notEqual", "!="},
};

constexpr std::pair<std::string_view, ir::Packed> kPackings[] = {
    {"packUnorm2x16", ir::Packed::Unorm},
    {"packSnorm2x16", ir::Packed::Snorm},
    {"packHalf2x16", ir::Packed::Half},
};
// clang-format on

Base baseLettered(char letter) {
  return static_cast<Base>(std::string_view("fiub").find(letter));
}

bool fitsSignature(const Call& call, std::string_view signature) {
  if (call.arguments.size() + 1 != signature.size()) return false;
  for (std::size_t i = 0; i < call.arguments.size(); ++i)
    if (!call.type(i).isScalarOrVector() || call.type(i).base != baseLettered(signature[i]))
      return false;
  return true;
}

// These give a type and scalars, or nothing if the name is not theirs.
using Outcome = std::optional<std::pair<Type, Values>>;

Outcome componentFunction(const Call& call) {
  bool named = false;
  for (const ComponentFunction& function : kComponentFunctions) {
    named |= function.name == call.name;
    if (function.name != call.name || !fitsSignature(call, function.signature)) continue;
    std::size_t rows = 1;
    for (const Operand& argument : call.arguments) {
      call.require(rows == 1 || argument.type.rows == 1 || argument.type.rows == rows);
      rows = std::max<std::size_t>(rows, argument.type.rows);
    }
    Values result;
    for (std::size_t row = 0; row < rows; ++row) {
      Scalars scalars;
      for (std::size_t i = 0; i < call.arguments.size(); ++i)
        scalars[i] = componentOf(call.arguments[i], row);
      result.push_back(function.apply(call.e, scalars));
    }
    return {{Type::vector(baseLettered(function.signature.back()), rows), result}};
  }
  call.require(!named);
  return std::nullopt;
}

Outcome relationalFunction(const Call& call) {
  if (call.name == "any" || call.name == "all") {
    call.requireVectors(1, Base::Bool);
    Value result = call[0][0];
    for (std::size_t i = 1; i < call[0].size(); ++i)
      result = call.e.op(call.name == "any" ? Op::Or : Op::And, result, call[0][i]);
    return {{{Base::Bool}, {result}}};
  }
  for (const auto& [name, op] : kRelations) {
    if (name != call.name) continue;
    call.requireVectors(2, call.type(0).base);
    Values result;
    for (std::size_t i = 0; i < call[0].size(); ++i)
      result.push_back(compare(call.e, op, call.type(0).base, call[0][i], call[1][i]));
    return {{Type::vector(Base::Bool, result.size()), result}};
  }
  return std::nullopt;
}

Outcome geometricFunction(const Call& call) {
  Emitter& e = call.e;
  const auto is = [&](std::string_view name, std::size_t vectors, std::size_t extra = 0) {
    if (call.name == name) call.requireVectors(vectors, Base::Float, extra);
    return call.name == name;
  };
  const Type real{Base::Float};
  const Type& vector = call.type(0);
  if (is("length", 1)) return {{real, {ir::length(e, call[0])}}};
  if (is("distance", 2)) return {{real, {ir::distance(e, call[0], call[1])}}};
  if (is("dot", 2)) return {{real, {e.dot(call[0], call[1])}}};
  if (is("normalize", 1)) return {{vector, ir::normalize(e, call[0])}};
  if (is("faceforward", 3)) return {{vector, ir::faceForward(e, call[0], call[1], call[2])}};
  if (is("reflect", 2)) return {{vector, ir::reflect(e, call[0], call[1])}};
  if (is("cross", 2)) {
    call.require(vector.rows == 3);
    return {{vector, ir::cross(e, call[0], call[1])}};
  }
  if (!is("refract", 2, 1)) return std::nullopt;
  call.require(call.type(2) == real);
  return {{vector, ir::refract(e, call[0], call[1], call[2][0])}};
}

Outcome matrixFunction(const Call& call) {
  Emitter& e = call.e;
  const Type& type = call.type(0);
  const std::size_t count = call.arguments.size();
  Values products;
  if (call.name == "matrixCompMult") {
    call.require(count == 2 && type.isMatrix() && call.type(1) == type);
    for (std::size_t i = 0; i < call[0].size(); ++i)
      products.push_back(e.op(Op::Multiply, call[0][i], call[1][i]));
    return {{type, products}};
  }
  if (call.name == "outerProduct") {
    call.require(fitsSignature(call, "fff") && type.rows > 1 && call.type(1).rows > 1);
    for (const Value ofColumn : call[1])
      for (const Value ofRow : call[0]) products.push_back(e.op(Op::Multiply, ofRow, ofColumn));
    return {{Type::matrix(call.type(1).rows, type.rows), products}};
  }
  if (call.name != "transpose" && call.name != "determinant" && call.name != "inverse")
    return std::nullopt;
  call.require(count == 1 && type.isMatrix());
  if (call.name == "transpose")
    return {{Type::matrix(type.rows, type.columns), ir::transpose(call[0], type.columns)}};
  call.require(type.rows == type.columns);
  if (call.name == "inverse") return {{type, ir::inverse(e, call[0])}};
  return {{{Base::Float}, {ir::determinant(e, call[0])}}};
}

Outcome packingFunction(const Call& call) {
  for (const auto& [name, packing] : kPackings) {
    if (call.name == name) {
      call.require(fitsSignature(call, "fu") && call.type(0).rows == 2);
      return {{{Base::Uint}, {ir::pack(call.e, packing, call[0])}}};
    }
    if (call.name.starts_with("un") && call.name.substr(2) == name) {
      call.require(fitsSignature(call, "uf") && call.type(0).rows == 1);
      return {{{Base::Float, 2}, ir::unpack(call.e, packing, call[0][0], 2)}};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Operand> callBuiltIn(Emitter& e, std::string_view name,
                                   std::vector<Operand> arguments) {
  if (arguments.empty()) return std::nullopt;
  // Their prototypes fix their precisions.
  const bool worksOnBits = name.ends_with("2x16") || name.find("BitsTo") != std::string_view::npos;
  if (worksOnBits) arguments[0].precision = Precision::High;
  Operand result = e.beginOperation(arguments);
  if (name == "unpackHalf2x16") result.precision = Precision::Medium;
  const Call call{e, name, arguments};
  for (const auto family : {componentFunction, geometricFunction, relationalFunction,
                            matrixFunction, packingFunction}) {
    Outcome outcome = family(call);
    if (!outcome) continue;
    result.type = outcome->first;
    result.scalars = std::move(outcome->second);
    if (result.type.base == Base::Bool) result.precision = Precision::None;
    return result;
  }
  return std::nullopt;
}

}  // namespace rp::glsl
