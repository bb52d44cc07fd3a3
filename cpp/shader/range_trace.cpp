#include "shader/range_trace.hpp"

#include "shader/operations.hpp"

namespace rp {
namespace {

constexpr float kUlp = 0x1p-23F;
constexpr float kWaveError = 0x1p-11F;

// An operation whose operands and result are all exact adds no width.
[[gnu::always_inline]] inline FloatRange withRounding(float low, float high, bool isExact) {
  const float slack = isExact ? 0 : kUlp;
  return {low - std::abs(low) * slack, high + std::abs(high) * slack};
}

[[gnu::always_inline]] inline FloatRange tracedSum(FloatRange a, FloatRange b) {
  const float low = a.low + b.low;
  const float high = a.high + b.high;
  const auto isExact = [](float x, float y, float sum) { return (sum - x == y) && (sum - y == x); };
  return {withRounding(low, low, isExact(a.low, b.low, low)).low,
          withRounding(high, high, isExact(a.high, b.high, high)).high};
}

[[gnu::always_inline]] inline FloatRange tracedProduct(FloatRange a, FloatRange b) {
  const float p = a.low * b.low;
  const float q = a.low * b.high;
  const float r = a.high * b.low;
  const float s = a.high * b.high;
  const bool scalesExactly = (a.isPoint() && ((wordOf(a.low) & 0x7fffff) == 0)) ||
                             (b.isPoint() && ((wordOf(b.low) & 0x7fffff) == 0));
  const bool isExact =
      scalesExactly || (a.isPoint() && b.isPoint() && (double{a.low} * b.low == p));
  return withRounding(std::min(std::min(p, q), std::min(r, s)),
                      std::max(std::max(p, q), std::max(r, s)), isExact);
}

}  // namespace

void RangeTrace::makeExact(Evaluator& evaluator, std::uint32_t place) {
  ranges_[place].low = ranges_[place].high =
      std::bit_cast<std::array<float, kShaderLanes>>(evaluator.values(place));
}

void RangeTrace::restart(Evaluator& evaluator, std::uint32_t place, LaneMask lanes) {
  if (!hasStarted_) lanes = ~LaneMask{0};
  forEachLane(lanes, [&](int lane) {
    ranges_[place].low[lane] = ranges_[place].high[lane] =
        asFloat(evaluator.values(place)[hasStarted_ ? lane : 0]);
  });
}

void RangeTrace::start(Evaluator& evaluator) {
  const ir::Shader& shader = evaluator.shader();
  ranges_.resize(shader.registerCount + shader.variables.size());
  for (std::uint32_t variable = 0; !hasStarted_ && variable < shader.variables.size(); ++variable)
    makeExact(evaluator, evaluator.placeOf(variable));
  hasStarted_ = true;
  for (const std::uint32_t variable : shader.assigned)
    makeExact(evaluator, evaluator.placeOf(variable));
  for (const ir::Value input : shader.inputRegisters) {
    if (input) makeExact(evaluator, input.id);
  }
}

void RangeTrace::follow(Evaluator& evaluator, const ir::Instruction& instruction) {
  using enum ir::Op;
  const ir::Shader& shader = evaluator.shader();
  if (ranges_.empty()) ranges_.resize(shader.registerCount + shader.variables.size());
  const std::uint32_t result = instruction.result.id;
  const std::uint32_t variable = evaluator.placeOf(instruction.immediate);
  if (instruction.op == Texture) {
    const auto& access = shader.textureAccesses[instruction.immediate];
    lastTexelIsRounded_ = evaluator.resources().texture(access.textureSlot).traits->isNormalized();
    return;
  }
  if (instruction.kind != Kind::Float) return;
  if (instruction.op == Store) {
    const LaneRanges& value = ranges_[instruction.operands[0].id];
    if (evaluator.active() == evaluator.batch().lanes) {
      ranges_[variable] = value;
      return;
    }
    return forEachLane(evaluator.active(), [&](int lane) {
      ranges_[variable].low[lane] = value.low[lane];
      ranges_[variable].high[lane] = value.high[lane];
    });
  }
  if (!instruction.result) return;

  if (instruction.op == Load || instruction.op == Guard || instruction.op == Relax) {
    ranges_[result] = ranges_[instruction.op == Load ? variable : instruction.operands[0].id];
  } else if (instruction.op == Dot) {
    followDot(evaluator, instruction);
  } else if (instruction.op == DerivativeX || instruction.op == DerivativeY) {
    followSlope(evaluator, instruction);
  } else {
    followFloat(evaluator, instruction);
  }

  // A range that has lost its value, as after an indexed store, or that has no bound, starts
  // afresh.
  LaneRanges& own = ranges_[result];
  const ShaderLanes& values = evaluator.values(result);
  for (int lane = 0; lane < kShaderLanes; ++lane) {
    const float value = asFloat(values[lane]);
    const bool holds = (own.low[lane] <= value) && (value <= own.high[lane]) &&
                       (own.high[lane] - own.low[lane] < kInfinity);
    own.low[lane] = holds ? own.low[lane] : value;
    own.high[lane] = holds ? own.high[lane] : value;
  }
  if (!hasStarted_) {
    own.low.fill(own.low[0]);
    own.high.fill(own.high[0]);
  }
}

void RangeTrace::followFloat(Evaluator& evaluator, const ir::Instruction& instruction) {
  using enum ir::Op;
  const auto& [first, second, third] = instruction.operands;
  const std::uint32_t result = instruction.result.id;
  const ShaderLanes& values = evaluator.values(result);
  const auto fill = [&](auto each) {
    const LaneRanges& a = ranges_[first ? first.id : result];
    const LaneRanges& b = ranges_[second ? second.id : result];
    LaneRanges filled;
    for (int lane = 0; lane < kShaderLanes; ++lane) {
      const FloatRange range =
          each(FloatRange{a.low[lane], a.high[lane]}, FloatRange{b.low[lane], b.high[lane]}, lane);
      filled.low[lane] = range.low;
      filled.high[lane] = range.high;
    }
    ranges_[result] = filled;
  };
  using Range = FloatRange;
  switch (instruction.op) {
    case Add: return fill([](Range a, Range b, int) { return tracedSum(a, b); });
    case Subtract:
      if (first == second) break;
      return fill([](Range a, Range b, int) { return tracedSum(a, ranges::negate(b)); });
    case Multiply:
      if (first == second)
        return fill(
            [](Range a, Range, int) { return tracedProduct(ranges::abs(a), ranges::abs(a)); });
      return fill([](Range a, Range b, int) { return tracedProduct(a, b); });
    case Negate: return fill([](Range a, Range, int) { return ranges::negate(a); });
    case Abs: return fill([](Range a, Range, int) { return ranges::abs(a); });
    case Min:
      return fill([](Range a, Range b, int) {
        return Range{std::min(a.low, b.low), std::min(a.high, b.high)};
      });
    case Max:
      return fill([](Range a, Range b, int) {
        return Range{std::max(a.low, b.low), std::max(a.high, b.high)};
      });
    case Select:
      return fill([&](Range, Range b, int lane) {
        return evaluator.values(first.id)[lane] != 0 ? b : at(third.id, lane);
      });
    case Fract:
      return fill([&](Range a, Range, int lane) {
        const float whole = std::floor(asFloat(evaluator.values(first.id)[lane]));
        return Range{std::max(a.low - whole, 0.0F), std::min(a.high - whole, 1.0F)};
      });
    case Sin:
    case Cos:
      return fill([&](Range a, Range, int lane) {
        const float error = a.high - a.low + kWaveError;
        const float value = asFloat(values[lane]);
        return Range{std::max(value - error, -1.0F), std::min(value + error, 1.0F)};
      });
    case Sqrt:
      return fill([](Range a, Range, int) {
        return Range{std::sqrt(std::max(a.low, 0.0F)) * (1 - 4.5F * kUlp),
                     std::sqrt(a.high) * (1 + 4.5F * kUlp)};
      });
    case Divide:
      return fill([](Range a, Range b, int) {
        const Range quotient = tracedProduct(a, {1 / b.high, 1 / b.low});
        const float slack = (b.isPoint() && ((wordOf(b.low) & 0x7fffff) == 0)) ? 0 : 2 * kUlp;
        const float poison = b.low * b.high > 0 ? 0 : kInfinity;
        return Range{quotient.low - std::abs(quotient.low) * slack - poison,
                     quotient.high + std::abs(quotient.high) * slack};
      });
    case TextureResult:
      // A code's value, such as 7 / 255, is not a float32.
      return fill([&](Range, Range, int lane) {
        const float value = asFloat(values[lane]);
        return withRounding(value, value, !lastTexelIsRounded_ || (value == 1));
      });
    case Mix:
    case InverseSqrt:
    case Exp:
    case Exp2:
    case Log:
    case Log2:
    case Pow:
    case Asin:
    case Acos:
    case Atan2:
      return forEachLane(evaluator.neededLanes(), [&](int lane) {
        const auto operand = [&](ir::Value value) {
          return value ? WordRange::of(at(value.id, lane)) : WordRange{};
        };
        const FloatRange range = ranges::operation(instruction.op, Kind::Float, operand(first),
                                                   operand(second), operand(third), kRounding)
                                     .floats();
        ranges_[result].low[lane] = range.low;
        ranges_[result].high[lane] = range.high;
      });
    default: break;
  }
  makeExact(evaluator, result);
}

void RangeTrace::followDot(Evaluator& evaluator, const ir::Instruction& instruction) {
  const ir::Value* pairs = &evaluator.shader().dotOperands[instruction.immediate];
  LaneRanges sum{};
  for (int term = 0; term < instruction.mode; ++term) {
    const LaneRanges& a = ranges_[pairs[2 * term].id];
    const LaneRanges& b = ranges_[pairs[2 * term + 1].id];
    const bool squares = &a == &b;
    for (int lane = 0; lane < kShaderLanes; ++lane) {
      const FloatRange x{a.low[lane], a.high[lane]};
      const FloatRange size = ranges::abs(x);
      const FloatRange product =
          tracedProduct(squares ? size : x, squares ? size : FloatRange{b.low[lane], b.high[lane]});
      const FloatRange total = tracedSum({sum.low[lane], sum.high[lane]}, product);
      sum.low[lane] = total.low;
      sum.high[lane] = total.high;
    }
  }
  ranges_[instruction.result.id] = sum;
}

void RangeTrace::followSlope(Evaluator& evaluator, const ir::Instruction& instruction) {
  const int step = instruction.op == ir::Op::DerivativeX ? 1 : 2;
  const std::uint32_t operand = instruction.operands[0].id;
  makeExact(evaluator, instruction.result.id);
  for (int lane = 0; lane < kShaderLanes; ++lane)
    widen(instruction.result.id, lane,
          tracedSum(at(operand, lane | step), ranges::negate(at(operand, lane & ~step))));
}

}  // namespace rp
