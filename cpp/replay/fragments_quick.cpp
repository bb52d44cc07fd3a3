// The quick twins of FragmentShading's steps, for the nominal domain.

#include "replay/fragment_shading.hpp"

namespace rp {
namespace {

bool isPlainlyInterpolated(const ir::Port& port) {
  return port.interpolate == ir::Interpolate::Perspective &&
         port.sampleAt == ir::SampleAt::Center && port.kind == Kind::Float;
}

}  // namespace

bool FragmentShading::suitsQuickPath(const ir::Port& input) {
  const bool isFlat = input.interpolate >= ir::Interpolate::Flat || input.kind == Kind::Integer;
  return input.builtin != ir::Builtin::None || isFlat || isPlainlyInterpolated(input);
}

bool FragmentShading::addQuickly(const PlacedShape& placed, int firstRow, int endRow) {
  const Shape& shape = *placed.shape;
  if (shape.core || shape.doubtful || shape.mayBeCutByDepth ||
      shape.sureFromUnits != glm::ivec2(0) || !work_.options->wantedPixels.empty())
    return false;
  cover_.forEachQuad(shape, firstRow, endRow, [this, &placed](const CoveredQuad& covered) {
    std::array<FragmentRange, 4> quad;
    for (int i = 0; i < 4; ++i) {
      const SampleMask samples = samplesOfPixel(covered.covered, i);
      quad[i] = {covered.pixel(i), placed.shape->mayFaceFront, placed.shape->mayFaceBack, samples,
                 samples};
      for (int sample = 0; sample < 4; ++sample)
        quad[i].depths[sample] = {covered.depths[i][sample], covered.depths[i][sample]};
    }
    addVisible(placed, quad);
  });
  return true;
}

void FragmentShading::addShown(const PlacedShape& placed, glm::ivec2 origin, QuadMask shown) {
  std::vector<Lane>& lanes = (early_.evaluator ? early_ : last_).lanes;
  for (int i = 0; i < 4; ++i) {
    if (samplesOfPixel(shown, i) == 0 && !needsHelpers_) continue;
    Lane& lane = lanes.emplace_back();
    lane.placed = placed;
    lane.fragment.pixel = pixelOfQuad(origin, i);
    lane.fragment.covered = samplesOfPixel(shown, i);
    if (lanes.size() == kShaderLanes) early_.evaluator ? flushEarly() : flushLast();
  }
}

bool FragmentShading::setInputsQuickly(Phase& phase) {
  const auto isAnywhere = [](const Lane& lane) { return lane.placed.shape->anywhere; };
  if (!interpolatesQuickly_ || std::ranges::any_of(phase.lanes, isAnywhere)) return false;
  plainVaryings_.clear();
  for (const std::size_t input : phase.evaluator->part().inputs) {
    const ir::Port& port = shader_->inputs[input];
    Word* values = phase.evaluator->values(shader_->inputRegisters[input].id).data();
    if (port.builtin == ir::Builtin::None && isPlainlyInterpolated(port)) {
      plainVaryings_.push_back({values, varyings_[input]});
      continue;
    }
    const bool isCentre = port.builtin == ir::Builtin::FragCoord && port.component < 2;
    for (const Lane& own : phase.lanes) {
      const glm::ivec2& pixel = own.fragment.pixel;
      if (isCentre) {
        *values++ = wordOf(static_cast<float>(port.component == 0 ? pixel.x : pixel.y) + 0.5F);
      } else {
        *values++ =
            (port.builtin == ir::Builtin::None ? flatInput(input, own.placed)
                                               : builtinInput(port, own, glm::dvec2(pixel) + 0.5))
                .low;
      }
    }
  }
  if (!plainVaryings_.empty()) interpolateQuickly(phase.lanes);
  return true;
}

// Vectors of four run past the end of a shape's lanes, and the next shape writes over that.
void FragmentShading::interpolateQuickly(std::span<const Lane> lanes) {
  using simd::F64x4;
  const std::span varyings(plainVaryings_);
  for (std::size_t lane = 0; lane < lanes.size();) {
    const PlacedShape& placed = lanes[lane].placed;
    const Shape& shape = *placed.shape;
    std::size_t end = lane + 1;
    while (end < lanes.size() && lanes[end].placed.shape == &shape) ++end;
    const std::array vertices{placed.vertices[shape.vertices[0]],
                              placed.vertices[shape.vertices[1]],
                              placed.vertices[shape.vertices[2]]};
    for (PlainVarying& varying : varyings) {
      const auto at = [&](int corner) -> double {
        return asFloat(placed.shaded->at(vertices[corner], varying.output).low);
      };
      varying.ofShape = {at(0), at(1) - at(0), at(2) - at(0)};
    }

    for (; lane < end; lane += simd::kLanes) {
      const auto pixel = [&](int i) { return lanes[std::min(lane + i, end - 1)].fragment.pixel; };
      const auto [a, b, c, d] = std::array{pixel(0), pixel(1), pixel(2), pixel(3)};
      const auto [second, third, sum] = shape.perspective.weightsAt(
          __builtin_convertvector(simd::I32x4{a.x, b.x, c.x, d.x}, F64x4) + 0.5,
          __builtin_convertvector(simd::I32x4{a.y, b.y, c.y, d.y}, F64x4) + 0.5);
      for (const PlainVarying& varying : varyings) {
        const auto& [first, toSecond, toThird] = varying.ofShape;
        const auto values = __builtin_convertvector(
            first + (second * toSecond + third * toThird) / sum, simd::F32x4);
        if (lane + simd::kLanes <= kShaderLanes) {
          simd::store(varying.lanes + lane, values);
          continue;
        }
        for (std::size_t i = lane; i < kShaderLanes; ++i)
          varying.lanes[i] = wordOf(values[i - lane]);
      }
    }
    lane = end;
  }
}

void FragmentShading::overwriteTargets() {
  std::array<PixelSamples, kShaderLanes> places;
  std::ranges::transform(last_.lanes, places.begin(), [](const Lane& lane) {
    return PixelSamples{lane.fragment.pixel, lane.fragment.covered};
  });
  for (std::size_t target = 0; target < colorOutputs_.size(); ++target) {
    if (work_.draw->colors[target].writeMask == 0) continue;
    std::array<const Word*, 4> channels{};
    std::ranges::transform(
        colorOutputs_[target], channels.begin(),
        [&](std::optional<std::size_t> output) { return outputLanes(*output).data(); });
    work_.merger->overwrite(target, std::span(places).first(last_.lanes.size()), channels);
  }
}

const ShaderLanes& FragmentShading::outputLanes(std::size_t output) {
  return last_.evaluator->values(last_.evaluator->placeOf(shader_->outputs[output].variable.id));
}

void FragmentShading::mergeQuickly(LaneMask lanes) {
  if (colorOutputs_.size() != 1 ||
      std::ranges::count(colorOutputs_[0], std::optional<std::size_t>()) > 0)
    return forEachLane(lanes, [&](int lane) { merge(lane); });
  std::array<const ShaderLanes*, 4> channels{};
  for (int i = 0; i < 4; ++i) channels[i] = &outputLanes(*colorOutputs_[0][i]);
  const ShaderLanes* discarded = discarded_ ? &outputLanes(*discarded_) : nullptr;
  forEachLane(lanes, [&](int lane) {
    if (discarded != nullptr && (*discarded)[lane] == 1) last_.lanes[lane].fragment.covered = 0;
    for (int i = 0; i < 4; ++i) colors_[0][i] = (*channels[i])[lane];
    mergeNominal(lane);
  });
}

}  // namespace rp
