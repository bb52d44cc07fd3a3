#include "wgsl/operators.hpp"

#include "base/limits.hpp"

namespace rp::wgsl {
namespace {

Object linearProduct(Context& c, const Object& left, const Object& right) {
  const Type& x = *left.type;
  const Type& y = *right.type;
  const auto fits = [](const Type& type) { return type.isMatrix() || type.isVector(); };
  if (!fits(x) || !fits(y) || x.count != (y.isMatrix() ? y.element->count : y.count))
    refuse(describe(x) + " cannot be multiplied by " + describe(y));
  const std::size_t inner = x.count;
  const std::size_t rows = left.parts.size() / inner;
  const std::size_t columns = right.parts.size() / inner;
  const Type* type = x.isMatrix() && y.isMatrix() ? c.types.matrix(x.scalar, columns, rows)
                                                  : c.types.vector(x.scalar, columns * rows);
  if (!isAbstract(x.scalar))
    return fromValues(c, type, ir::matrixProduct(c.b, valuesOf(left), valuesOf(right), inner));
  Object product{type};
  for (std::size_t column = 0; column < columns; ++column) {
    for (std::size_t row = 0; row < rows; ++row) {
      double sum = 0;
      for (std::size_t k = 0; k < inner; ++k)
        sum += left.parts[k * rows + row].real * right.parts[column * inner + k].real;
      product.parts.push_back(abstractFloat(sum));
    }
  }
  return product;
}

Object matrixOperation(Context& c, Operator op, const Object& x, const Object& y) {
  const bool scales = op == Operator::Multiply && (x.type->isScalar() || y.type->isScalar());
  const bool sums = (op == Operator::Add || op == Operator::Subtract) && x.type == y.type;
  if (op == Operator::Multiply && !scales) return linearProduct(c, x, y);
  if (!scales && !sums) refuse("this operator does not apply to a matrix");
  Object made{x.type->isMatrix() ? x.type : y.type};
  for (std::size_t i = 0; i < made.type->scalarCount; ++i)
    made.parts.push_back(applyBinary(c.b, op, x.component(i), y.component(i)));
  return made;
}

// A scalar, vector or matrix from one of the same shape, whatever its scalars.
Object castTo(Context& c, const Type* type, Object from) {
  const bool splats = type->isVector() && from.type->isScalar();
  if (from.parts.empty() || (!splats && c.types.withScalar(from.type, type->scalar) != type))
    refuse(describe(*type) + " cannot be made from " + describe(*from.type));
  if (splats) from = convertedScalars(c, std::move(from), type->scalar);
  Object made{type};
  for (std::size_t i = 0; i < type->scalarCount; ++i)
    made.parts.push_back(cast(c.b, from.component(i), type->scalar));
  return made;
}

// The type to which an argument of a constructor is converted.
const Type* argumentType(Context& c, const Type& type, std::size_t index, const Object& argument) {
  if (type.isStruct() && index < type.members.size()) return type.members[index].type;
  if (type.form == Type::Form::Array) return type.element;
  if (type.isMatrix() && argument.type->isVector()) return type.element;
  if ((type.isVector() || type.isMatrix()) && argument.type->isScalarOrVector())
    return c.types.withScalar(argument.type, type.scalar);
  refuse("the arguments do not make " + describe(type));
}

}  // namespace

Object unaryOperation(Context& c, Operator op, Object x) {
  commonWidth({&x, 1});
  for (Scalar& part : x.parts) part = applyUnary(c.b, op, part);
  return x;
}

Object binaryOperation(Context& c, Operator op, Object x, Object y) {
  std::array both{std::move(x), std::move(y)};
  auto& [left, right] = both;
  if (op == Operator::ShiftLeft || op == Operator::ShiftRight) {
    if (!right.isConstExpression) left = concretized(c, std::move(left));
    right = convertedScalars(c, std::move(right), ScalarType::U32);
  } else {
    unify(c, both);
  }
  if (left.type->isMatrix() || right.type->isMatrix()) return matrixOperation(c, op, left, right);
  std::vector<Scalar> parts(commonWidth(both));
  if (op > Operator::Remainder && left.parts.size() != right.parts.size())
    refuse("only arithmetic can mix a scalar and a vector; make a vector of the scalar");
  for (std::size_t i = 0; i < parts.size(); ++i)
    parts[i] = applyBinary(c.b, op, left.component(i), right.component(i));
  return vectorOf(c, std::move(parts));
}

Scalar dotProduct(Context& c, std::span<const Scalar> x, std::span<const Scalar> y) {
  const ScalarType type = x[0].type;
  if (isFloat(type) && !isAbstract(type)) {
    ir::Values left;
    ir::Values right;
    for (const Scalar& part : x) left.push_back(part.value);
    for (const Scalar& part : y) right.push_back(part.value);
    return rounded(c.b, type, c.b.dot(left, right));
  }
  Scalar sum = applyBinary(c.b, Operator::Multiply, x[0], y[0]);
  for (std::size_t i = 1; i < x.size(); ++i)
    sum = applyBinary(c.b, Operator::Add, sum, applyBinary(c.b, Operator::Multiply, x[i], y[i]));
  return sum;
}

Object construct(Context& c, const Type* type, Objects arguments) {
  if (arguments.empty()) return zeroOf(c, type);
  if (arguments.size() == 1 && (type->isScalarOrVector() || type->isMatrix()))
    return castTo(c, type, std::move(arguments[0]));
  if (type->scalarCount > limits::kMaxShaderVariables) refuse("a value is too large");
  Object made{type};
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Type* wanted = argumentType(c, *type, i, arguments[i]);
    const Object part = converted(c, std::move(arguments[i]), wanted);
    made.parts.insert(made.parts.end(), part.parts.begin(), part.parts.end());
  }
  if (made.parts.size() != type->scalarCount)
    refuse("the arguments do not make " + describe(*type));
  return made;
}

Object constructVector(Context& c, std::size_t count, Objects arguments) {
  const Type* type = c.types.vector(unify(c, arguments), count);
  return construct(c, type, std::move(arguments));
}

Object constructMatrix(Context& c, std::size_t columns, std::size_t rows, Objects arguments) {
  const Type* type = c.types.matrix(unify(c, arguments, true), columns, rows);
  return construct(c, type, std::move(arguments));
}

Object constructArray(Context& c, Objects arguments) {
  if (arguments.empty()) refuse("an array needs a type or an element");
  unify(c, arguments);
  const Type* type = c.types.array(arguments[0].type, static_cast<std::uint32_t>(arguments.size()));
  return construct(c, type, std::move(arguments));
}

}  // namespace rp::wgsl
