#include "shader/evaluator.hpp"
#include "shader/operations.hpp"
#include "texture/addressing.hpp"

namespace rp {
namespace {

template <class Scalar>
Scalar scalarOf(WordRange range) {
  if constexpr (std::is_same_v<Scalar, float>) return asFloat(range.low);
  if constexpr (std::is_same_v<Scalar, FloatRange>) return range.floats();
  if constexpr (std::is_same_v<Scalar, std::int32_t>) return asInt(range.low);
  if constexpr (std::is_same_v<Scalar, IntRange>) return {asInt(range.low), asInt(range.high)};
}

TexelRange pointsOf(const Texel& texel) {
  return {{{texel[0], texel[0]}, {texel[1], texel[1]}, {texel[2], texel[2]}, {texel[3], texel[3]}}};
}

// `operand` gives the range of a value.
template <class Integer, class Operand>
TexelAddressOf<Integer> addressOf(const ir::TextureAccess& access, Operand operand) {
  const auto integer = [&](ir::Value value) { return scalarOf<Integer>(operand(value)); };
  return {integer(access.coordinates[0]), integer(access.coordinates[1]),
          integer(access.layer ? access.layer : access.coordinates[2]), integer(access.lod),
          integer(access.sample)};
}

Texel sizeOf(const BoundTexture& texture, ir::TextureAction action, Word level) {
  if (texture.levels.empty()) return {1, 1, 1, 0};
  const auto levels = static_cast<Word>(texture.levels.size());
  const cmd::Image& image = *texture.levels[std::min(level, levels - 1)]->image;
  if (action == ir::TextureAction::Counts) return {levels, static_cast<Word>(image.samples), 0, 0};
  const cmd::Dimension dimension = texture.view->dimension;
  const int layers = dimension == cmd::Dimension::D3 ? image.size.z : texture.view->layerCount;
  return {static_cast<Word>(image.size.x), static_cast<Word>(image.size.y),
          static_cast<Word>(dimension == cmd::Dimension::CubeArray ? layers / 6 : layers), 0};
}

}  // namespace

Invocation Evaluator::invocationOf(int lane) const {
  return {batch_.first.workgroup, batch_.first.phase, batch_.first.index + lane};
}

// Helpers and discarded fragments store nothing.
template <class Each>
void Evaluator::forEachStore(Each each) {
  const auto discard = std::ranges::find(shader_->outputs, ir::Builtin::Discarded,
                                         [](const ir::Output& out) { return out.port.builtin; });
  const LaneMask doubtful = batch_.doubtful | onOtherPaths();
  forEachLane(active_ & ~batch_.helpers, [&](int lane) {
    const WordRange discarded =
        discard == shader_->outputs.end() ? WordRange{} : get(placeOf(discard->variable.id), lane);
    if (discarded.low == 0)
      each(lane, Visit{invocationOf(lane), discarded.high == 0 && !hasLane(doubtful, lane)});
  });
}

void Evaluator::accessBuffer(const ir::Instruction& instruction) {
  const std::uint32_t slot = instruction.immediate;
  const std::uint32_t result = instruction.result.id;
  const auto& [offset, value, compare] = instruction.operands;
  const auto setPoint = [&](int lane, Word word) { set(result, lane, {word, word}); };

  if (instruction.op == ir::Op::BufferSize) return setPoint(0, resources_->bufferBytes(slot));
  if (instruction.op == ir::Op::LoadBuffer) {
    return forEachLane(neededLanes(), [&](int lane) {
      if (ranged_ == 0) return setPoint(lane, resources_->load(slot, get(offset, lane).low));
      set(result, lane,
          resources_->load(slot, get(offset, lane), instruction.kind, invocationOf(lane)));
    });
  }

  const auto op = static_cast<ir::AtomicOp>(instruction.mode);
  const bool atomic = instruction.op == ir::Op::Atomic;
  for (int lane = 0; atomic && lane < kShaderLanes; ++lane) setPoint(lane, 0);
  forEachStore([&](int lane, const Visit& visit) {
    const WordRange at = get(offset, lane);
    const WordRange given = get(value, lane);
    if (ranged_ != 0) {
      if (!atomic) return resources_->store(slot, at, instruction.kind, given, visit);
      return set(result, lane, resources_->atomic(op, slot, at, given, get(compare, lane), visit));
    }
    if (!atomic) {
      const bool real = instruction.kind == Kind::Float;
      return resources_->store(slot, at.low,
                               real ? ir::canonicalBits(asFloat(given.low)) : given.low);
    }
    const Word old = resources_->load(slot, at.low);
    resources_->store(slot, at.low,
                      ir::atomicOperation(op, old, given.low, get(compare, lane).low));
    setPoint(lane, old);
  });
}

template <class Real, class Integer>
LookupOf<Real, Integer> Evaluator::lookupOf(const ir::TextureAccess& access, int lane) const {
  const auto real = [&](ir::Value value) { return scalarOf<Real>(get(value, lane)); };
  LookupOf<Real, Integer> lookup{.layer = scalarOf<Integer>(get(access.layer, lane)),
                                 .bias = real(access.bias),
                                 .offsetTexels = access.offsetTexels};
  if (access.reference) lookup.reference = real(access.reference);
  if (access.lod) lookup.lod = real(access.lod);
  if (access.action == ir::TextureAction::Gather) {
    lookup.gatherChannel = access.gatherChannel & 3;
    lookup.lod = Real{};
  }
  const Derivatives derivatives = isCube(resources_->texture(access.textureSlot).view->dimension)
                                      ? device_->sampling.cubeLodDerivatives
                                      : device_->sampling.lodDerivatives;
  for (int i = 0; i < 3 && access.coordinates[i]; ++i) {
    const ir::Value coordinate = access.coordinates[i];
    lookup.coordinates[i] = real(coordinate);
    if (lookup.lod || (access.implicitGradients && !part_.needsQuads)) continue;
    const auto gradient = [&](ir::Value given, ir::Op axis) {
      if (!access.implicitGradients) return real(given);
      return scalarOf<Real>(WordRange::of(slope(coordinate, lane, axis, derivatives)));
    };
    lookup.dPdx[i] = gradient(access.dPdx[i], ir::Op::DerivativeX);
    lookup.dPdy[i] = gradient(access.dPdy[i], ir::Op::DerivativeY);
  }
  return lookup;
}

Lookup Evaluator::nominalLookup(const ir::TextureAccess& access, int lane) const {
  return lookupOf<float, std::int32_t>(access, lane);
}

TexelRange Evaluator::readTexture(const ir::TextureAccess& access, int lane) {
  const BoundTexture& texture = resources_->texture(access.textureSlot);
  const auto operand = [&](ir::Value value) { return get(value, lane); };
  if (access.action <= ir::TextureAction::Gather) {
    const cmd::Sampler& sampler = resources_->sampler(access.samplerSlot);
    TexelRange texel =
        ranged_ != 0
            ? sample(texture, sampler, lookupOf<FloatRange, IntRange>(access, lane), *device_)
            : pointsOf(
                  sample(texture, sampler, lookupOf<float, std::int32_t>(access, lane), *device_));
    if (texture.view->onlyRedIsDefined) {
      texel[1] = texel[2] = texel[0];
      if (ranged_ != 0) std::fill(texel.begin() + 1, texel.end(), WordRange::of({0, 1}));
    }
    return texel;
  }
  if (access.action == ir::TextureAction::Load) {
    if (ranged_ == 0) return pointsOf(fetch(texture, addressOf<std::int32_t>(access, operand)));
    return resources_->fetchTexel(access.textureSlot, addressOf<IntRange>(access, operand),
                                  invocationOf(lane));
  }
  const WordRange level = operand(access.lod);
  const Texel largest = sizeOf(texture, access.action, asInt(level.low) < 0 ? 0 : level.low);
  TexelRange sizes = pointsOf(sizeOf(texture, access.action, level.high));
  for (int i = 0; i < 4 && ranged_ != 0; ++i) sizes[i].high = std::max(sizes[i].high, largest[i]);
  return sizes;
}

void Evaluator::accessTexture(const ir::Instruction& instruction) {
  const ir::TextureAccess& access = shader_->textureAccesses[instruction.immediate];
  if (access.action != ir::TextureAction::Store) {
    return forEachLane(quick_ ? sampleQuickly(access) : neededLanes(), [&](int lane) {
      const TexelRange texel = readTexture(access, lane);
      for (int i = 0; i < 4; ++i)
        std::tie(texels_[0][i][lane], texels_[1][i][lane]) = std::pair(texel[i].low, texel[i].high);
    });
  }

  forEachStore([&](int lane, const Visit& visit) {
    const auto operand = [&](ir::Value value) { return get(value, lane); };
    TexelRange texel{};
    std::ranges::transform(access.texel, texel.begin(), operand);
    if (ranged_ != 0)
      return resources_->storeTexel(access.textureSlot, addressOf<IntRange>(access, operand), texel,
                                    visit);
    resources_->storeTexel(access.textureSlot, addressOf<std::int32_t>(access, operand),
                           {texel[0].low, texel[1].low, texel[2].low, texel[3].low});
  });
}

}  // namespace rp
