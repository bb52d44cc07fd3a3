// The instructions that gain most from working on several lanes at once.

#include "numeric/elementary.hpp"
#include "shader/evaluator.hpp"
#include "shader/operations.hpp"
#include "texture/addressing.hpp"
#include "texture/sampling_lanes.hpp"

namespace rp {
namespace {

using simd::F32x4;
using simd::I32x4;

// Such as a function of a loop's counter. The plain path works that out once.
bool isSameIn(const ShaderLanes& words, LaneMask lanes) {
  const auto first = asInt(words[std::countr_zero(lanes)]);
  return (lanesWhere(words, [&](I32x4 each) { return each != first; }) & lanes) == 0;
}

template <int Terms>
void sumProducts(const std::array<const Word*, 8>& pairs, Word* __restrict result) {
  for (int first = 0; first < kShaderLanes; first += simd::kLanes) {
    const auto at = [&](int i) { return simd::load<F32x4>(pairs[i] + first); };
    F32x4 sum = at(0) * at(1);
    for (int term = 1; term < Terms; ++term) sum += at(2 * term) * at(2 * term + 1);
    simd::store(result + first, sum);
  }
}

template <ir::Op Operation, int Operands>
[[gnu::always_inline]] inline void computeAllLanes(const ir::Instruction& instruction,
                                                   ShaderLanes* places) {
  const auto lanesOf = [&](int i) -> const Word* {
    return places[instruction.operands[i < Operands ? i : 0].id].data();
  };
  [](const Word* a, const Word* b, const Word* c, Word* __restrict result)
      __attribute__((always_inline)) {
        for (int lane = 0; lane < kShaderLanes; ++lane)
          result[lane] = ir::operation(Operation, a[lane], b[lane], c[lane]);
      }(lanesOf(0), lanesOf(1), lanesOf(2), places[instruction.result.id].data());
}

}  // namespace

[[gnu::always_inline]] inline bool Evaluator::runIfCommon(const ir::Instruction& instruction) {
  using enum ir::Op;
  Lanes* const places = storage_.data();
  switch (instruction.op) {
    case Add: computeAllLanes<Add, 2>(instruction, places); break;
    case Subtract: computeAllLanes<Subtract, 2>(instruction, places); break;
    case Multiply: computeAllLanes<Multiply, 2>(instruction, places); break;
    case Divide: computeAllLanes<Divide, 2>(instruction, places); break;
    case Negate: computeAllLanes<Negate, 1>(instruction, places); break;
    case Min: computeAllLanes<Min, 2>(instruction, places); break;
    case Max: computeAllLanes<Max, 2>(instruction, places); break;
    case Mix: computeAllLanes<Mix, 3>(instruction, places); break;
    case Select: computeAllLanes<Select, 3>(instruction, places); break;
    case Dot: dotQuickly(instruction); break;
    case Guard: copyLanes(places[instruction.result.id], places[instruction.operands[0].id]); break;
    case Load:
      copyLanes(places[instruction.result.id], places[placeOf(instruction.immediate)]);
      break;
    case Store: storeQuickly(instruction); break;
    default: return false;
  }
  return true;
}

void Evaluator::runCommonInstructions() {
  const std::span rest = std::span(shader_->body).first(part_.end).subspan(at_);
  std::uint32_t count = 0;
  for (const ir::Instruction& instruction : rest) {
    if (!runIfCommon(instruction)) break;
    ++count;
  }
  at_ += count;
  steps_ += count;
}

LaneMask Evaluator::computeQuickly(const ir::Instruction& instruction) {
  using enum ir::Op;
  using elementary::Doubles;
  const LaneMask lanes = neededLanes();
  if (instruction.op < Exp || instruction.op > Cos || lanes == 0) return lanes;
  const Lanes& a = low(instruction.operands[0].id);
  const Lanes& b = instruction.op == Pow ? low(instruction.operands[1].id) : a;
  Lanes& result = low(instruction.result.id);
  if (isSameIn(a, lanes) && isSameIn(b, lanes)) return lanes;

  constexpr int kWidth = elementary::kDoubles;
  using Floats = float __attribute__((vector_size(4 * kWidth)));
  const auto fill = [&](auto function) {
    forEachGroup<kWidth>(lanes, [&](int first) {
      const auto widened = [&](const Lanes& words) {
        return __builtin_convertvector(simd::load<Floats>(&words[first]), Doubles);
      };
      Doubles x = widened(a);
      function(x, widened(b));
      simd::store(&result[first], __builtin_convertvector(x, Floats));
    });
  };
  switch (instruction.op) {
    case Exp:
      fill([](Doubles& x, const Doubles&) {
        x *= std::numbers::log2e;
        elementary::exp2Each(x);
      });
      break;
    case Exp2: fill([](Doubles& x, const Doubles&) { elementary::exp2Each(x); }); break;
    case Log:
      fill([](Doubles& x, const Doubles&) {
        elementary::log2Each(x);
        x *= std::numbers::ln2;
      });
      break;
    case Log2: fill([](Doubles& x, const Doubles&) { elementary::log2Each(x); }); break;
    case Pow: fill([](Doubles& x, const Doubles& y) { elementary::powEach(x, y); }); break;
    case Sin: fill([](Doubles& x, const Doubles&) { elementary::sinEach(x); }); break;
    default: fill([](Doubles& x, const Doubles&) { elementary::cosEach(x); });
  }
  return 0;
}

void Evaluator::dotQuickly(const ir::Instruction& instruction) {
  std::array<const Word*, 8> pairs{};
  for (int i = 0; i < 2 * instruction.mode; ++i)
    pairs[i] = low(shader_->dotOperands[instruction.immediate + i].id).data();
  Word* result = low(instruction.result.id).data();
  if (instruction.mode == 2) return sumProducts<2>(pairs, result);
  instruction.mode == 3 ? sumProducts<3>(pairs, result) : sumProducts<4>(pairs, result);
}

void Evaluator::storeQuickly(const ir::Instruction& instruction) {
  Lanes& held = low(placeOf(instruction.immediate));
  const Lanes& value = low(instruction.operands[0].id);
  if (active_ == batch_.lanes) {
    copyLanes(held, value);
    return;
  }
  forEachGroup<simd::kLanes>(active_, [&](int first) {
    simd::store(&held[first], quadOfBits(active_ >> first) ? simd::load<I32x4>(&value[first])
                                                           : simd::load<I32x4>(&held[first]));
  });
}

void Evaluator::slopeQuickly(const ir::Instruction& instruction) {
  const Lanes& value = low(instruction.operands[0].id);
  Lanes& result = low(instruction.result.id);
  const bool isFine = derivativesFor(instruction) == Derivatives::Fine;
  forEachGroup<simd::kLanes>(neededLanes(), [&](int first) {
    const auto quad = simd::load<F32x4>(&value[first]);
    const F32x4 fine = instruction.op == ir::Op::DerivativeX
                           ? __builtin_shufflevector(quad, quad, 1, 1, 3, 3) -
                                 __builtin_shufflevector(quad, quad, 0, 0, 2, 2)
                           : __builtin_shufflevector(quad, quad, 2, 3, 2, 3) -
                                 __builtin_shufflevector(quad, quad, 0, 1, 0, 1);
    simd::store(&result[first], isFine ? fine : simd::broadcast<0>(fine));
  });
}

LaneMask Evaluator::sampleQuickly(const ir::TextureAccess& access) {
  const BoundTexture& texture = resources_->texture(access.textureSlot);
  if (access.action != ir::TextureAction::Sample) return neededLanes();
  const auto lanesOf = [&](ir::Value value) { return value ? &low(value.id) : nullptr; };
  LaneLookups lookups{.layer = lanesOf(access.layer),
                      .reference = lanesOf(access.reference),
                      .lod = lanesOf(access.lod),
                      .bias = lanesOf(access.bias),
                      .offsetTexels = access.offsetTexels};
  for (int i = 0; i < 3; ++i) {
    lookups.coordinates[i] = lanesOf(access.coordinates[i]);
    lookups.dPdx[i] = lanesOf(access.dPdx[i]);
    lookups.dPdy[i] = lanesOf(access.dPdy[i]);
  }
  if (access.implicitGradients)
    lookups.implicit = isCube(texture.view->dimension) ? device_->sampling.cubeLodDerivatives
                                                       : device_->sampling.lodDerivatives;
  return sampleLanes(texture, resources_->sampler(access.samplerSlot), lookups, neededLanes(),
                     *device_, texels_[0]);
}

}  // namespace rp
