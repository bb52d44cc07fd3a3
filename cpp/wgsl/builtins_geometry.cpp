#include <cmath>
#include <glm/glm.hpp>

#include "wgsl/builtins.hpp"
#include "wgsl/operators.hpp"

namespace rp::wgsl {
namespace {

using ValueLists = std::array<ir::Values, 3>;
// Abstract vectors are padded with zeros, which change none of these functions.
using RealVectors = std::array<glm::dvec4, 3>;

struct VectorFunction {
  std::string_view name;
  std::size_t arity;
  bool givesScalar;
  ir::Values (*lower)(ir::Builder&, const ValueLists&);
  glm::dvec4 (*evaluate)(const RealVectors&);
};

constexpr auto kVectorFunctions = std::to_array<VectorFunction>({
    {"length", 1, true,
     [](ir::Builder& b, const ValueLists& x) { return ir::Values{ir::length(b, x[0])}; },
     [](const RealVectors& x) { return glm::dvec4(glm::length(x[0])); }},
    {"distance", 2, true,
     [](ir::Builder& b, const ValueLists& x) { return ir::Values{ir::distance(b, x[0], x[1])}; },
     [](const RealVectors& x) { return glm::dvec4(glm::distance(x[0], x[1])); }},
    {"normalize", 1, false,
     [](ir::Builder& b, const ValueLists& x) { return ir::normalize(b, x[0]); },
     [](const RealVectors& x) { return x[0] / glm::length(x[0]); }},
    {"cross", 2, false,
     [](ir::Builder& b, const ValueLists& x) { return ir::cross(b, x[0], x[1]); },
     [](const RealVectors& x) {
       return glm::dvec4(glm::cross(glm::dvec3(x[0]), glm::dvec3(x[1])), 0);
     }},
    {"faceForward", 3, false,
     [](ir::Builder& b, const ValueLists& x) { return ir::faceForward(b, x[0], x[1], x[2]); },
     [](const RealVectors& x) { return glm::faceforward(x[0], x[1], x[2]); }},
    {"reflect", 2, false,
     [](ir::Builder& b, const ValueLists& x) { return ir::reflect(b, x[0], x[1]); },
     [](const RealVectors& x) { return glm::reflect(x[0], x[1]); }},
    {"refract", 3, false,
     [](ir::Builder& b, const ValueLists& x) { return ir::refract(b, x[0], x[1], x[2][0]); },
     [](const RealVectors& x) { return glm::refract(x[0], x[1], x[2][0]); }},
});

void checkVectorShapes(const BuiltinCall& call) {
  const std::size_t width = commonWidth(call.arguments);
  const bool takesScalars = call.name == "length" || call.name == "distance";
  bool fits = call.name == "cross" ? width == 3 : width > 1 || takesScalars;
  for (std::size_t k = 0; k < call.arguments.size(); ++k) {
    const bool isRatio = call.name == "refract" && k == 2;
    fits = fits && call.arguments[k].parts.size() == (isRatio ? 1 : width);
  }
  if (!fits) refuse("the arguments of " + std::string(call.name) + " have the wrong sizes");
}

Object applyVectorFunction(Context& c, const VectorFunction& function, BuiltinCall& call) {
  call.expectArguments(function.arity);
  const ScalarType scalar = unify(c, call.arguments, true);
  checkVectorShapes(call);
  const Type* type = function.givesScalar ? c.types.scalar(scalar) : call.arguments[0].type;
  ValueLists values;
  RealVectors reals{};
  for (std::size_t k = 0; k < call.arguments.size(); ++k) {
    const Object& argument = call.arguments[k];
    values[k] = valuesOf(argument);
    for (std::size_t i = 0; i < argument.parts.size(); ++i)
      reals[k][static_cast<int>(i)] = argument.parts[i].real;
  }
  if (!isAbstract(scalar)) return fromValues(c, type, function.lower(c.b, values));
  const glm::dvec4 result = function.evaluate(reals);
  Object made{type};
  for (std::uint32_t i = 0; i < type->scalarCount; ++i)
    made.parts.push_back(abstractFloat(result[static_cast<int>(i)]));
  return made;
}

const Object& onlyMatrix(const BuiltinCall& call) {
  call.expectArguments(1);
  const Object& matrix = call.arguments[0];
  if (!matrix.type->isMatrix() || matrix.parts.empty())
    refuse(std::string(call.name) + " takes a matrix");
  return matrix;
}

Object transposed(Context& c, const Object& matrix) {
  const std::size_t across = matrix.type->count;
  const std::size_t down = matrix.type->element->count;
  Object made{c.types.matrix(matrix.type->scalar, down, across)};
  for (std::size_t row = 0; row < down; ++row)
    for (std::size_t column = 0; column < across; ++column)
      made.parts.push_back(matrix.parts[column * down + row]);
  return made;
}

Object determinantOf(Context& c, const Object& matrix) {
  const auto side = static_cast<int>(matrix.type->count);
  if (matrix.type->count != matrix.type->element->count) refuse("the matrix is not square");
  if (!isAbstract(matrix.type->scalar))
    return vectorOf(c, {rounded(c.b, matrix.type->scalar, ir::determinant(c.b, valuesOf(matrix)))});
  glm::dmat4 padded(1);
  for (int i = 0; i < side * side; ++i) padded[i / side][i % side] = matrix.parts[i].real;
  return vectorOf(c, {abstractFloat(glm::determinant(padded))});
}

}  // namespace

std::optional<Object> geometryBuiltin(Context& c, BuiltinCall& call) {
  if (const VectorFunction* function = rowNamed(kVectorFunctions, call.name))
    return applyVectorFunction(c, *function, call);
  if (call.name == "transpose") return transposed(c, onlyMatrix(call));
  if (call.name == "determinant") return determinantOf(c, onlyMatrix(call));
  if (call.name != "dot") return std::nullopt;
  call.expectArguments(2);
  unify(c, call.arguments);
  checkVectorShapes(call);
  return vectorOf(c, {dotProduct(c, call.arguments[0].parts, call.arguments[1].parts)});
}

}  // namespace rp::wgsl
