#include "shader/evaluator.hpp"
#include "shader/operations.hpp"

namespace rp {
namespace {

// These are worked out lane by lane, where they are needed. The rest fill the whole register, in a
// loop that the compiler vectorizes. None has a third operand.
constexpr bool isCostly(ir::Op op) {
  return (op >= ir::Op::Exp && op <= ir::Op::QuantizeToHalf) ||
         (op >= ir::Op::SignedDivide && op <= ir::Op::UnsignedRemainder) ||
         op == ir::Op::FloatToHalfBits || op == ir::Op::HalfBitsToFloat;
}

template <class Each>
[[gnu::always_inline]] inline void fillRanges(Word* __restrict low, Word* __restrict high,
                                              Each each) {
  for (int lane = 0; lane < kShaderLanes; ++lane) {
    const FloatRange result = each(lane);
    low[lane] = wordOf(result.low);
    high[lane] = wordOf(result.high);
  }
}

}  // namespace

LaneMask Evaluator::neededLanes() const {
  if (!part_.needsQuads) return active_;
  const LaneMask pairs = active_ | active_ >> 1;
  return ((pairs | pairs >> 2) & 0x1111111111111111) * 15;
}

double Evaluator::unitOf(const ir::Instruction& instruction) const {
  const bool half = instruction.precision != ir::Precision::High &&
                    device_->mediumPrecision == MediumPrecision::Float16;
  return half ? ranges::kHalfRounding : kRounding;
}

void Evaluator::execute(const ir::Instruction& instruction) {
  using enum ir::Op;
  if (ir::isScalarOperation(instruction.op))
    return ranged_ != 0 ? computeRanged(instruction) : computeNominal(instruction);
  const std::uint32_t result = instruction.result.id;
  switch (instruction.op) {
    case Constant:
      return set(result, 0,
                 ranged_ != 0 ? WordRange::point(instruction.kind, instruction.immediate)
                              : WordRange{instruction.immediate, instruction.immediate});
    case Guard:
      copyLanes(low(result), low(instruction.operands[0].id));
      if (ranged_ != 0) copyLanes(high(result), high(instruction.operands[0].id));
      return;
    case Dot: return quick_ ? dotQuickly(instruction) : dot(instruction);
    case DerivativeX:
    case DerivativeY:
      if (quick_) return slopeQuickly(instruction);
      return forEachLane(neededLanes(), [&](int lane) {
        const FloatRange change =
            slope(instruction.operands[0], lane, instruction.op, derivativesFor(instruction));
        const bool half = ranged_ != 0 && unitOf(instruction) != kRounding;
        set(result, lane, WordRange::of(half ? ranges::toHalf(change) : change));
      });
    case Load: return accessVariable(instruction);
    case Store: return quick_ ? storeQuickly(instruction) : accessVariable(instruction);
    case LoadIndexed:
    case StoreIndexed:
      return forEachLane(instruction.result ? neededLanes() : active_,
                         [&](int lane) { accessIndexed(instruction, lane); });
    case Texture: return accessTexture(instruction);
    case TextureResult:
      copyLanes(low(result), texels_[0][instruction.immediate]);
      if (ranged_ != 0) copyLanes(high(result), texels_[1][instruction.immediate]);
      break;
    default: accessBuffer(instruction);
  }
  if (instruction.kind == Kind::Float &&
      (instruction.op == TextureResult || instruction.op == LoadBuffer))
    lookForNan(result, active_);
}

void Evaluator::computeNominal(const ir::Instruction& instruction) {
  const auto lanesOf = [&](int i) {
    return low(instruction.operands[instruction.operands[i] ? i : 0].id).data();
  };
  ir::withOperation(instruction.op, [&](auto op) {
    const Word* a = lanesOf(0);
    const Word* b = lanesOf(1);
    const Word* c = lanesOf(2);
    Word* __restrict result = low(instruction.result.id).data();
    if constexpr (isCostly(op)) {
      int last = -1;
      forEachLane(quick_ ? computeQuickly(instruction) : neededLanes(), [&](int lane) {
        const bool repeats = last >= 0 && a[lane] == a[last] && b[lane] == b[last];
        result[lane] = repeats ? result[last] : ir::operation(op, a[lane], b[lane], c[lane]);
        last = lane;
      });
    } else {
      for (int lane = 0; lane < kShaderLanes; ++lane)
        result[lane] = ir::operation(op, a[lane], b[lane], c[lane]);
    }
  });
}

void Evaluator::computeRanged(const ir::Instruction& instruction) {
  const auto& [first, second, third] = instruction.operands;
  const std::uint32_t result = instruction.result.id;
  const double unit = unitOf(instruction);
  const ir::Op op = instruction.op;
  // A value times itself is never negative, although the product of two like ranges may be.
  const bool squares = op == ir::Op::Multiply && first == second;

  if (op <= ir::Op::Multiply && unit == kRounding && !squares && std::popcount(active_) > 8) {
    const Lanes* a = &low(first.id);
    const Lanes* b = &low(second.id);
    const auto at = [](const Lanes* ends, int lane) {
      return FloatRange{asFloat(ends[0][lane]), asFloat(ends[1][lane])};
    };
    Word* least = low(result).data();
    Word* most = high(result).data();
    if (op == ir::Op::Add) {
      fillRanges(least, most, [&](int i) { return ranges::add(at(a, i), at(b, i)); });
    } else if (op == ir::Op::Subtract) {
      fillRanges(least, most,
                 [&](int i) { return ranges::add(at(a, i), ranges::negate(at(b, i))); });
    } else {
      fillRanges(least, most, [&](int i) { return ranges::multiply(at(a, i), at(b, i)); });
    }
    return;
  }
  const auto isExact = [&](ir::Value value) { return !value || low(value.id) == high(value.id); };
  if (op >= ir::Op::IntAdd && op <= ir::Op::IntEqual && isExact(first) && isExact(second)) {
    computeNominal(instruction);
    high(result) = low(result);
    return;
  }
  // Neighbouring lanes often have the same operands, as in a loop over a kernel.
  std::optional<std::array<WordRange, 3>> last;
  WordRange value;
  forEachLane(neededLanes(), [&](int lane) {
    std::array operands{get(first, lane), get(second, lane), get(third, lane)};
    if (operands != last) {
      last = operands;
      auto& [a, b, c] = operands;
      if (squares && !a.floats().isAny()) a = b = WordRange::of(ranges::abs(a.floats()));
      value = ranges::operation(op, instruction.kind, a, b, c, unit);
    }
    set(result, lane, value);
  });
}

void Evaluator::dot(const ir::Instruction& instruction) {
  const ir::Value* pairs = &shader_->dotOperands[instruction.immediate];
  const std::size_t terms = instruction.mode;
  if (ranged_ == 0) {
    Word* __restrict result = low(instruction.result.id).data();
    for (std::size_t term = 0; term < terms; ++term) {
      const Word* a = low(pairs[2 * term].id).data();
      const Word* b = low(pairs[2 * term + 1].id).data();
      for (int lane = 0; lane < kShaderLanes; ++lane) {
        const float product = asFloat(a[lane]) * asFloat(b[lane]);
        result[lane] = wordOf(term == 0 ? product : asFloat(result[lane]) + product);
      }
    }
    return;
  }
  const double unit = unitOf(instruction);
  const auto held = [&](FloatRange x) { return unit == kRounding ? x : ranges::toHalf(x); };
  forEachLane(neededLanes(), [&](int lane) {
    std::array<ranges::ExactRange, 4> products{};
    for (std::size_t term = 0; term < terms; ++term) {
      const FloatRange a = held(get(pairs[2 * term].id, lane).floats());
      const bool squares = pairs[2 * term] == pairs[2 * term + 1] && !a.isAny();
      products[term] = squares
                           ? ranges::product(ranges::abs(a), ranges::abs(a))
                           : ranges::product(a, held(get(pairs[2 * term + 1].id, lane).floats()));
    }
    set(instruction.result.id, lane,
        WordRange::of(held(ranges::sum({products.data(), terms}, unit))));
  });
}

Derivatives Evaluator::derivativesFor(const ir::Instruction& instruction) const {
  const auto control = static_cast<ir::DerivativeControl>(instruction.mode);
  if (control == ir::DerivativeControl::Fine) return Derivatives::Fine;
  // Only the default is measured, and a device may answer a call for coarse ones in either way.
  const bool open = control == ir::DerivativeControl::Coarse && ranged_ != 0 &&
                    device_->derivatives == Derivatives::Fine;
  return open ? Derivatives::Either : device_->derivatives;
}

FloatRange Evaluator::slope(ir::Value value, int lane, ir::Op axis, Derivatives kind) const {
  const int quad = lane & ~3;
  const int step = axis == ir::Op::DerivativeX ? 1 : 2;
  const auto between = [&](int from) {
    const FloatRange near = get(value.id, from).floats();
    const FloatRange far = get(value.id, from + step).floats();
    const float nominal = far.low - near.low;
    return ranged_ != 0 ? ranges::add(far, ranges::negate(near)) : FloatRange{nominal, nominal};
  };
  const int from = kind == Derivatives::Fine ? lane & ~step : quad;
  if (ranged_ == 0) return between(from);

  // Where the quad's lanes may be on different paths, no language defines the result.
  if (((active_ & ~onOtherPaths()) >> quad & 15) != 15) return FloatRange::any();
  return kind == Derivatives::Either ? hull(between(quad), between(quad + 3 - step))
                                     : between(from);
}

void Evaluator::accessVariable(const ir::Instruction& instruction) {
  const std::uint32_t variable = placeOf(instruction.immediate);
  for (unsigned end = 0; end <= ranged_; ++end) {
    Lanes& held = (&low(variable))[end];
    if (instruction.op == ir::Op::Load) {
      copyLanes((&low(instruction.result.id))[end], held);
      continue;
    }
    const Lanes& value = (&low(instruction.operands[0].id))[end];
    if (active_ == batch_.lanes) {
      copyLanes(held, value);
    } else {
      forEachLane(active_, [&](int lane) { held[lane] = value[lane]; });
    }
  }
}

void Evaluator::accessIndexed(const ir::Instruction& instruction, int lane) {
  const bool loads = instruction.op == ir::Op::LoadIndexed;
  const WordRange offset = get(instruction.operands[loads ? 0 : 1], lane);
  const auto held = [&](Word end) {
    return instruction.immediate + ir::operation(ir::Op::ClampIndex, end, instruction.extent, 0);
  };
  const std::uint32_t first = held(offset.low);
  const std::uint32_t last = held(offset.high);
  WordRange value = loads ? get(placeOf(first), lane) : get(instruction.operands[0], lane);
  if (first == last) return set(loads ? instruction.result.id : placeOf(first), lane, value);

  for (std::uint32_t variable = first; variable <= last; ++variable) {
    if (shader_->variables[variable].kind != instruction.kind) continue;
    const WordRange both = hull(instruction.kind, value, get(placeOf(variable), lane));
    if (loads) {
      value = both;
    } else {
      set(placeOf(variable), lane, both);
    }
  }
  if (loads) set(instruction.result.id, lane, value);
}

}  // namespace rp
