#include "glsl/emitter.hpp"

#include "base/limits.hpp"

namespace rp::glsl {

void Emitter::moveTo(std::uint32_t line) {
  line_ = line;
  setLine(line);
}

void Emitter::spend(std::size_t steps) {
  spent_ += steps;
  if (spent_ > 4 * limits::kMaxShaderInstructions)
    refuse("it is too large once its calls are inlined");
}

void Emitter::computeAt(Precision precision) {
  setInConstantExpression(false);
  if (precision == Precision::None) precision = floatPrecision_;
  if (precision == Precision::High)
    setPrecision(ir::Precision::High);
  else
    setPrecision(precision == Precision::Low ? ir::Precision::Low : ir::Precision::Medium);
}

void Emitter::computeFor(const Operand& result) {
  computeAt(result.constant ? Precision::High : result.precision);
  setInConstantExpression(result.constant);
}

Operand Emitter::beginOperation(std::span<Operand> operands) {
  Operand result{.constant = true};
  for (const Operand& operand : operands) {
    result.precision = std::max(result.precision, operand.precision);
    result.constant &= operand.constant;
  }
  if (!result.constant)
    for (Operand& operand : operands)
      if (operand.constant || operand.precision == Precision::None)
        operand.scalars = rounded(operand, result.precision);
  // With no precision of its own it takes that of whatever uses it, which is not known yet. The
  // shader's default stands in, and the use rounds the result again.
  computeFor(result);
  return result;
}

Values Emitter::rounded(const Operand& operand, Precision precision) {
  const bool hasPrecision = operand.precision != Precision::None;
  if (precision == Precision::None) precision = floatPrecision_;
  if (operand.constant && hasPrecision) precision = std::min(precision, operand.precision);
  const bool unchanged =
      operand.type.structure
          ? !operand.constant
          : operand.type.base != Base::Float || precision == Precision::High ||
                (!operand.constant && hasPrecision && operand.precision <= precision);
  if (unchanged) return operand.scalars;
  Values result;
  for (const Leaf& leaf : leavesOf(operand.type, precision))
    result.push_back(relaxed(operand.scalars[leaf.offsetWords], leaf));
  return result;
}

Value Emitter::relaxed(Value value, const Leaf& leaf) {
  if (leaf.base != Base::Float || leaf.precision == Precision::High) return value;
  computeAt(leaf.precision);
  return op(Op::Relax, value);
}

Value Emitter::converted(Value value, Base from, Base to) {
  if (from == to) return value;
  if (to == Base::Bool) {
    const Value isZero = op(from == Base::Float ? Op::Equal : Op::IntEqual, value, zero(from));
    return ir::logicalNot(*this, isZero);
  }
  if (to == Base::Float)
    return op(from == Base::Uint ? Op::UnsignedToFloat : Op::SignedToFloat, value);
  if (from != Base::Float) return value;
  if (to == Base::Int) return op(Op::FloatToSigned, value);
  return undefinedIf(op(Op::LessEqual, value, real(-1)), op(Op::FloatToUnsigned, value));
}

// int(0.0 / 0.0) is 0 on the canonical device, and may be anything on another.
Value Emitter::undefinedIf(Value condition, Value value) {
  if (constantOf(condition) == 0U) return value;
  setPartOf(ir::PartOf::UndefinedInteger);
  const Value unknown = op(Op::FloatToSigned, op(Op::Divide, real(0), real(0)));
  setPartOf(ir::PartOf::Itself);
  const Value either = op(Op::Select, condition, op(Op::IntAdd, value, unknown), value);
  return guard(ir::Rule::NotFlagged, either, condition, condition);
}

std::int32_t Emitter::knownInteger(Value value, std::string_view what) const {
  const std::optional<Word> word = constantOf(value);
  if (!word || kindOf(value) != Kind::Integer)
    refuse(std::string(what) + " is no constant integer");
  return asInt(*word);
}

}  // namespace rp::glsl
