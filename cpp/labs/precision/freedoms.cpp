#include "labs/precision/freedoms.hpp"

#include <numbers>

#include "glsl/preprocessor.hpp"
#include "shader/operations.hpp"
#include "shader/range_operations.hpp"

namespace rp::precision {
namespace {

// Each of these four gives words for what it finds, or nothing.
std::string_view outsideDomain(const RangedStep& step) {
  using enum ir::Op;
  const FloatRange a = step.operands[0].floats();
  const FloatRange b = step.operands[1].floats();
  const FloatRange c = step.operands[2].floats();
  const auto when = [](bool holds, std::string_view words) { return holds ? words : ""; };
  switch (step.instruction.op) {
    case Divide:
      return when(b.holds(0), step.token == "normalize"    ? "may be given a zero vector"
                              : step.token == "smoothstep" ? "may be given equal edges"
                                                           : "may divide by zero");
    case Sqrt: return when(a.low < 0, "may take the root of a negative number");
    case InverseSqrt: return when(a.low <= 0, "may be given zero or a negative number");
    case Log:
    case Log2: return when(a.low <= 0, "may take the logarithm of zero or a negative number");
    case Pow:
      if (a.low < 0) return "may be given a negative base";
      return when(a.low == 0 && b.low <= 0, "may raise zero to a power that is not above zero");
    case Asin:
    case Acos: return when(a.largestMagnitude() > 1, "may be given a number outside -1 to 1");
    case Atan2: return when(a.holds(0) && b.holds(0), "may be given two zeros");
    case FloatToSigned:
      return when(a.largestMagnitude() >= 0x1p31F, "may be given more than an integer holds");
    case FloatToUnsigned:
      // A Guard speaks for -1 and below.
      if (step.language == Language::GlslEs && a.low < 0 && a.high > -1)
        return "may be given a negative number";
      return when(a.high >= 0x1p32F, "may be given more than an integer holds");
    case Guard: break;
    default: return "";
  }
  switch (static_cast<ir::Rule>(step.instruction.mode)) {
    case ir::Rule::RisingEdges:
      return when(b.high >= c.low, "may be given a first edge that is not below the second");
    case ir::Rule::OrderedLimits:
      return when(b.high > c.low, "may be given a lower limit above the upper");
    case ir::Rule::IndexInBounds:
      return when(asInt(step.operands[1].low) < 0 || step.operands[1].high >= step.operands[2].low,
                  "may be an index out of bounds");
    case ir::Rule::NotReached: return "may end without a return";
    default:
      return when(step.operands[1].high != 0,
                  "may be given a zero divisor, a negative operand or too long a shift");
  }
}

// By the letter of the specifications, as in the lab's tables. Replay assumes more of a device.
std::string_view withoutBound(const RangedStep& step) {
  using enum ir::Op;
  const ir::Op op = step.instruction.op;
  const bool glsl = step.language == Language::GlslEs;
  if ((glsl && op >= Sin && op <= Atan2) ||
      ((op <= Atan2 || op == Dot) && step.limits.unboundedCalls.contains(step.instruction.line)))
    return glsl ? "has no specified accuracy in GLSL ES" : "has no specified accuracy in WGSL";
  if ((op == Sin || op == Cos) && step.operands[0].floats().largestMagnitude() > std::numbers::pi)
    return "may be given an angle outside -π to π, where it has no specified accuracy";
  if (op == Atan2 && kF32.isSubnormal(step.operands[0].floats().largestMagnitude()))
    return "may be given a subnormal first argument, where it has no specified accuracy";
  // Its bound is that of sinh / cosh. The lowering first clamps the argument, which a device need
  // not.
  if (op == Max && step.token == "tanh" && step.operands[0].floats().largestMagnitude() > 88)
    return "may be given a number outside -88 to 88, where its formula overflows";
  const FloatRange divisor = ranges::abs(step.operands[1].floats());
  if (op == Divide && (divisor.low < kF32.leastNormal() || divisor.high > 1 / kF32.leastNormal()))
    return "may divide by a number too near the ends of the format";
  const bool computes = op <= Relax || op == Dot || op == BitsToFloat || op == HalfBitsToFloat;
  return computes && !step.result.floats().isBounded() ? "may overflow" : "";
}

// GLSL ES 3.00, section 4.5.1.
std::string_view pastLeastRange(const RangedStep& step) {
  const ir::Instruction& instruction = step.instruction;
  if (instruction.precision != ir::Precision::High) {
    const float size = step.result.floats().largestMagnitude();
    if (instruction.precision == ir::Precision::Low && size > 2)
      return "may be outside -2 to 2, which is all that lowp must hold";
    if (size > 0x1p14F)
      return "may be outside -16384 to 16384, which is all that mediump must hold";
  }
  const auto overflows = [&](WordRange x) {
    return std::max(-static_cast<double>(asInt(x.low)), static_cast<double>(asInt(x.high))) >
           step.limits.largestInteger;
  };
  const bool takesIntegers = ir::isScalarOperation(instruction.op) &&
                             ir::signatureOf(instruction.op).operands == rp::Kind::Integer &&
                             instruction.op != ir::Op::Select;
  if ((takesIntegers && std::ranges::any_of(step.operands, overflows)) ||
      (instruction.kind == rp::Kind::Integer && instruction.op < ir::Op::Select &&
       overflows(step.result)))
    return "may not fit the mediump or lowp integers that the text declares";
  return "";
}

std::string_view acrossJump(const RangedStep& step) {
  using enum ir::Op;
  const ir::Op op = step.instruction.op;
  const FloatRange a = step.operands[0].floats();
  const bool steps = op == Sign || (op >= Floor && op <= RoundEven);
  if ((steps && !step.result.floats().isPoint()) ||
      (op == Fract && std::floor(a.low) != std::floor(a.high)) ||
      (op == Atan2 && a.holds(0) && step.operands[1].floats().low < 0))
    return "jumps";
  if (step.result.isPoint()) return "";
  if (op == FloatToSigned || op == FloatToUnsigned || op == FloatToBits) return "jumps";
  if (op < Less || op > Equal) return "";
  return step.token == "step" ? "jumps" : "changes its answer";
}

}  // namespace

TextLimits::TextLimits(const OwnFunction& function) {
  if (function.language == Language::Wgsl) {
    for (std::uint32_t i = 0; i < function.pieces.size(); ++i)
      if (function.pieces[i].text == "determinant") unboundedCalls.insert(kFirstPieceLine + i);
    return;
  }
  constexpr std::array<std::string_view, 8> kUnbounded = {
      "sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "determinant", "inverse"};
  glsl::TextStore store;
  const glsl::Tokens tokens =
      glsl::preprocess(spreadOut(function.pieces, function.language), {}, store).tokens;
  for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
    const glsl::Token& token = tokens[i];
    const std::string_view next = tokens[i + 1].text;
    if (next == "(" && std::ranges::find(kUnbounded, token.text) != kUnbounded.end())
      unboundedCalls.insert(token.line);
    const bool isSigned = next == "int" || next.starts_with("ivec");
    const bool isUnsigned = next == "uint" || next.starts_with("uvec");
    if ((token.is("mediump") || token.is("lowp")) && (isSigned || isUnsigned)) {
      const int bits = (token.is("lowp") ? 9 : 16) - (isSigned ? 1 : 0);
      largestInteger = std::min(largestInteger, powerOfTwo(bits) - 1);
    }
  }
}

std::optional<Freedom> freedomOf(const RangedStep& step) {
  const ir::Instruction& instruction = step.instruction;
  // The Guard that follows speaks for these.
  if (instruction.op < ir::Op::Select &&
      instruction.mode == static_cast<std::uint8_t>(ir::PartOf::UndefinedInteger))
    return std::nullopt;
  using enum Freedom::Sort;
  for (const auto& [sort, find] : {std::pair{Undefined, &outsideDomain},
                                   {NoBound, &withoutBound},
                                   {NoBound, &pastLeastRange},
                                   {Jump, &acrossJump}}) {
    if (const std::string_view what = find(step); !what.empty())
      return Freedom{sort, instruction.line, what};
  }
  return std::nullopt;
}

}  // namespace rp::precision
