#include "shader/library.hpp"

#include <numbers>

#include "base/error.hpp"

namespace rp::ir {
namespace {

Value plus(Builder& b, Value x, float constant) {
  return b.op(Op::Add, x, b.real(constant));
}

Value times(Builder& b, Value x, float constant) {
  return b.op(Op::Multiply, x, b.real(constant));
}

Values scaled(Builder& b, Values x, Value factor) {
  for (Value& each : x) each = b.op(Op::Multiply, each, factor);
  return x;
}

Values difference(Builder& b, Values x, const Values& y) {
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = b.op(Op::Subtract, x[i], y.at(i));
  return x;
}

// x * y - z * w
Value productDifference(Builder& b, Value x, Value y, Value z, Value w) {
  return b.dot(std::array{x, b.op(Op::Negate, z)}, std::array{y, w});
}

// e^x and e^-x, added or subtracted, and halved.
Value hyperbolic(Builder& b, Op combine, Value x) {
  const Value rising = b.op(Op::Exp, x);
  return times(b, b.op(combine, rising, b.op(Op::Exp, b.op(Op::Negate, x))), 0.5F);
}

std::size_t sideOf(const Values& square) {
  for (std::size_t side = 1; side <= 4; ++side) {
    if (side * side == square.size()) return side;
  }
  throw InputError("a shader needs a square matrix here");
}

Value cofactor(Builder& b, const Values& square, std::size_t column, std::size_t row) {
  const std::size_t side = sideOf(square);
  Values rest;
  for (std::size_t i = 0; i < square.size(); ++i) {
    if (i / side != column && i % side != row) rest.push_back(square[i]);
  }
  const Value minor = determinant(b, rest);
  return (column + row) % 2 == 0 ? minor : b.op(Op::Negate, minor);
}

float largestCode(Packed packed, int bits) {
  return static_cast<float>((1 << (packed == Packed::Snorm ? bits - 1 : bits)) - 1);
}

}  // namespace

Value logicalNot(Builder& b, Value x) {
  return b.op(Op::IntEqual, x, b.integer(0));
}

Value clamp(Builder& b, Value x, Value low, Value high) {
  return b.guard(Rule::OrderedLimits, b.op(Op::Min, b.op(Op::Max, x, low), high), low, high);
}

Value step(Builder& b, Value edge, Value x) {
  return b.op(Op::SignedToFloat, logicalNot(b, b.op(Op::Less, x, edge)));
}

Value smoothstep(Builder& b, Value from, Value to, Value x) {
  const Value span = b.op(Op::Subtract, to, from);
  const Value ratio = b.op(Op::Divide, b.op(Op::Subtract, x, from), span);
  const Value t = clamp(b, ratio, b.real(0), b.real(1));
  const Value square = b.op(Op::Multiply, t, t);
  return b.op(Op::Multiply, square, plus(b, times(b, t, -2), 3));
}

Value flooredModulo(Builder& b, Value x, Value y) {
  return b.op(Op::Subtract, x, b.op(Op::Multiply, y, b.op(Op::Floor, b.op(Op::Divide, x, y))));
}

Value truncatedModulo(Builder& b, Value x, Value y) {
  return b.op(Op::Subtract, x, b.op(Op::Multiply, y, b.op(Op::Trunc, b.op(Op::Divide, x, y))));
}

Value radians(Builder& b, Value degrees) {
  return times(b, degrees, static_cast<float>(std::numbers::pi / 180));
}

Value degrees(Builder& b, Value radians) {
  return times(b, radians, static_cast<float>(180 / std::numbers::pi));
}

Value tan(Builder& b, Value x) {
  const Value sine = b.op(Op::Sin, x);
  return b.op(Op::Divide, sine, b.op(Op::Cos, x));
}

Value atan(Builder& b, Value x) {
  return b.op(Op::Atan2, x, b.real(1));
}

Value sinh(Builder& b, Value x) {
  return hyperbolic(b, Op::Subtract, x);
}

Value cosh(Builder& b, Value x) {
  return hyperbolic(b, Op::Add, x);
}

// Past 20 the quotient is 1 in float32, and further out its terms would overflow.
Value tanh(Builder& b, Value x) {
  const Value held = clamp(b, x, b.real(-20), b.real(20));
  const Value above = sinh(b, held);
  return b.op(Op::Divide, above, cosh(b, held));
}

Value asinh(Builder& b, Value x) {
  const Value root = b.op(Op::Sqrt, plus(b, b.op(Op::Multiply, x, x), 1));
  return b.op(Op::Log, b.op(Op::Add, x, root));
}

Value acosh(Builder& b, Value x) {
  const Value root = b.op(Op::Sqrt, plus(b, b.op(Op::Multiply, x, x), -1));
  return b.op(Op::Log, b.op(Op::Add, x, root));
}

Value atanh(Builder& b, Value x) {
  const Value below = b.op(Op::Subtract, b.real(1), x);
  return times(b, b.op(Op::Log, b.op(Op::Divide, plus(b, x, 1), below)), 0.5F);
}

Value fwidth(Builder& b, Value x, DerivativeControl control) {
  const Value across = b.op(Op::Abs, b.derivative(Op::DerivativeX, x, control));
  return b.op(Op::Add, across, b.op(Op::Abs, b.derivative(Op::DerivativeY, x, control)));
}

Value length(Builder& b, const Values& x) {
  return b.op(Op::Sqrt, b.dot(x, x));
}

Value distance(Builder& b, const Values& x, const Values& y) {
  return length(b, difference(b, x, y));
}

Values normalize(Builder& b, const Values& x) {
  const Value size = length(b, x);
  Values unit = x;
  b.setPartOf(PartOf::Normalize);
  for (Value& each : unit) each = b.op(Op::Divide, each, size);
  b.setPartOf(PartOf::Itself);
  return unit;
}

Values cross(Builder& b, const Values& x, const Values& y) {
  Values result;
  for (std::size_t i = 0; i < 3; ++i) {
    const std::size_t j = (i + 1) % 3;
    const std::size_t k = (i + 2) % 3;
    result.push_back(productDifference(b, x.at(j), y.at(k), x.at(k), y.at(j)));
  }
  return result;
}

Values faceForward(Builder& b, const Values& normal, const Values& incident,
                   const Values& reference) {
  const Value keeps = b.op(Op::Less, b.dot(reference, incident), b.real(0));
  Values result = normal;
  for (Value& each : result) each = b.op(Op::Select, keeps, each, b.op(Op::Negate, each));
  return result;
}

Values reflect(Builder& b, const Values& incident, const Values& normal) {
  return difference(b, incident, scaled(b, normal, times(b, b.dot(normal, incident), 2)));
}

Values refract(Builder& b, const Values& incident, const Values& normal, Value eta) {
  const Value zero = b.real(0);
  const Value one = b.real(1);
  const Value cosine = b.dot(normal, incident);
  const Value sineSquared = b.op(Op::Subtract, one, b.op(Op::Multiply, cosine, cosine));
  const Value k =
      b.op(Op::Subtract, one, b.op(Op::Multiply, b.op(Op::Multiply, eta, eta), sineSquared));
  const Value root = b.op(Op::Sqrt, b.op(Op::Max, k, zero));
  const Values bend = scaled(b, normal, b.op(Op::Add, b.op(Op::Multiply, eta, cosine), root));
  Values result = difference(b, scaled(b, incident, eta), bend);
  const Value reflectsAll = b.op(Op::Less, k, zero);
  for (Value& each : result) each = b.op(Op::Select, reflectsAll, zero, each);
  return result;
}

Values matrixProduct(Builder& b, const Values& left, const Values& right, std::size_t inner) {
  if (inner == 0 || left.size() % inner != 0 || right.size() % inner != 0)
    throw InputError("a shader multiplies matrices whose sizes do not agree");
  const Values rows = transpose(left, inner);
  Values product;
  for (std::size_t column = 0; column < right.size(); column += inner) {
    for (std::size_t row = 0; row < rows.size(); row += inner)
      product.push_back(b.dot({&rows[row], inner}, {&right[column], inner}));
  }
  return product;
}

Values transpose(const Values& matrix, std::size_t columns) {
  const std::size_t rows = matrix.size() / columns;
  Values result;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column)
      result.push_back(matrix[column * rows + row]);
  }
  return result;
}

Value determinant(Builder& b, const Values& square) {
  const std::size_t side = sideOf(square);
  if (side == 1) return square[0];
  Values cofactors;
  for (std::size_t row = 0; row < side; ++row) cofactors.push_back(cofactor(b, square, 0, row));
  return b.dot({square.data(), side}, cofactors);
}

Values inverse(Builder& b, const Values& square) {
  const std::size_t side = sideOf(square);
  const Value whole = determinant(b, square);
  Values result;
  for (std::size_t i = 0; i < square.size(); ++i) {
    const Value part = cofactor(b, square, i % side, i / side);
    b.setPartOf(PartOf::Inverse);
    result.push_back(b.op(Op::Divide, part, whole));
    b.setPartOf(PartOf::Itself);
  }
  return result;
}

Value pack(Builder& b, Packed packed, const Values& x) {
  const int bits = x.size() == 4 ? 8 : 16;
  Value word = b.integer(0);
  for (std::size_t i = 0; i < x.size(); ++i) {
    Value code;
    if (packed == Packed::Half) {
      code = b.op(Op::FloatToHalfBits, x[i]);
    } else {
      const Value held = clamp(b, x[i], b.real(packed == Packed::Snorm ? -1 : 0), b.real(1));
      code = b.op(Op::FloatToSigned, b.op(Op::Round, times(b, held, largestCode(packed, bits))));
      code = b.op(Op::And, code, b.integer((1 << bits) - 1));
    }
    word = b.op(Op::Or, word, b.op(Op::ShiftLeft, code, b.integer(static_cast<int>(i) * bits)));
  }
  return word;
}

Values unpack(Builder& b, Packed packed, Value word, std::size_t count) {
  const int bits = count == 4 ? 8 : 16;
  const Op down = packed == Packed::Snorm ? Op::SignedShiftRight : Op::UnsignedShiftRight;
  Values result;
  for (int i = 1; i * bits <= 32; ++i) {
    const Value atTop = b.op(Op::ShiftLeft, word, b.integer(32 - i * bits));
    const Value code = b.op(down, atTop, b.integer(32 - bits));
    if (packed == Packed::Half) {
      result.push_back(b.op(Op::HalfBitsToFloat, code));
    } else {
      const Value whole = b.op(Op::SignedToFloat, code);
      const Value ratio = b.op(Op::Divide, whole, b.real(largestCode(packed, bits)));
      result.push_back(packed == Packed::Snorm ? b.op(Op::Max, ratio, b.real(-1)) : ratio);
    }
  }
  return result;
}

}  // namespace rp::ir
