#include "replay/fragment_shading.hpp"

namespace rp {

WordRange FragmentShading::builtinInput(const ir::Port& port, const Lane& lane,
                                        glm::dvec2 px) const {
  const Shape& shape = *lane.placed.shape;
  const auto real = [](double x) {
    return WordRange::of(FloatRange::point(static_cast<float>(x)));
  };
  const cmd::Viewport& viewport = work_.draw->rasterization.viewport;
  const int axis = static_cast<int>(port.component & 1);
  switch (port.builtin) {
    case ir::Builtin::FrontFacing:
      return {shape.mayFaceBack ? 0U : 1U, shape.mayFaceFront ? 1U : 0U};
    case ir::Builtin::SampleIndex: return WordRange::point(Kind::Integer, lane.sample.value_or(0));
    case ir::Builtin::SampleMask:
      // Shading for each sample, a device may show that sample alone or all that are covered.
      return {lane.fragment.surelyCovered, ranged_ && lane.sample ? 15U : lane.fragment.covered};
    case ir::Builtin::DepthRange: return real(axis == 0 ? viewport.minDepth : viewport.maxDepth);
    case ir::Builtin::PointCoord: {
      // Y runs down the upright image.
      const FloatRange center = shape.pointCenterPx[axis];
      const double sign = axis == 1 && work_.device->raster.api == Api::WebGl2 ? -1 : 1;
      if (!ranged_) return real(0.5 + sign * (px[axis] - center.low) / shape.pointSizePx.low);
      // Its plane is anchored at the window's origin, and its corners may be snapped.
      const double slackPx =
          kPerWeight * kRounding * px[axis] + 0.5 * work_.device->raster.stepPx();
      const FloatRange offset =
          enclosing(px[axis] - center.high - slackPx, px[axis] - center.low + slackPx);
      return WordRange::of(ranges::add(
          {0.5F, 0.5F},
          ranges::divide(sign > 0 ? offset : ranges::negate(offset), shape.pointSizePx)));
    }
    case ir::Builtin::FragCoord:
      if (port.component < 2) {
        const double center = lane.fragment.pixel[axis] + 0.5;
        return ranged_ ? hull(Kind::Float, real(px[axis]), real(center)) : real(center);
      }
      if (port.component == 2) {
        FloatRange depth = depthAt(shape, px);
        // With multisampling, GLSL ES lets it be of any place in the pixel.
        const bool isLoose = ranged_ && samples_ > 1 && work_.device->raster.api == Api::WebGl2;
        for (int corner = 0; isLoose && corner < 4; ++corner)
          depth = hull(depth, depthAt(shape, pixelOfQuad(lane.fragment.pixel, corner)));
        return WordRange::of(ranged_ ? hull(hull(depth, clampedDepth(depth)),
                                            ranges::add(depth, ranges::negate(shape.depthBias)))
                                     : depth);
      }
      if (ranged_)
        return WordRange::of(
            shape.screen.range(shape.screen.boundedAt(px, shape.sampleWithinPx), shape.inverseWs));
      return real(Barycentrics::value(
          shape.screen.at(px),
          {shape.inverseWs[0].low, shape.inverseWs[1].low, shape.inverseWs[2].low}));
    default: return {};
  }
}

WordRange FragmentShading::flatInput(std::size_t input, const PlacedShape& placed) const {
  const ir::Port& port = shader_->inputs[input];
  const WordRange first = placed.shaded->at(placed.vertices.front(), varyings_[input]);
  const WordRange last = placed.shaded->at(placed.vertices.back(), varyings_[input]);
  if (ranged_ && port.interpolate == ir::Interpolate::FlatEither)
    return hull(port.kind, first, last);
  return work_.draw->rasterization.provokingVertex == ProvokingVertex::First ? first : last;
}

void FragmentShading::setInputs(Phase& phase, int lane) {
  const Lane& own = phase.lanes[lane];
  const PlacedShape& placed = own.placed;
  const Shape& shape = *placed.shape;
  const glm::dvec2 centerPx = glm::dvec2(own.fragment.pixel) + 0.5;
  const glm::dvec2 shadedPx = own.sample ? samplePx(own.fragment.pixel, *own.sample) : centerPx;
  const SampleMask all = (1 << samples_) - 1;

  // Varyings that are interpolated alike share their weights.
  const ir::Port* weighed = nullptr;
  Barycentrics::At at;
  for (const std::size_t input : phase.evaluator->part().inputs) {
    const ir::Port& port = shader_->inputs[input];
    if (shape.anywhere || port.builtin != ir::Builtin::None) {
      phase.evaluator->setInput(
          input, lane,
          shape.anywhere ? WordRange::any(port.kind) : builtinInput(port, own, shadedPx));
      continue;
    }
    if (port.interpolate >= ir::Interpolate::Flat || port.kind == Kind::Integer ||
        placed.vertices.size() == 1) {
      phase.evaluator->setInput(input, lane, flatInput(input, placed));
      continue;
    }

    const Barycentrics& planes =
        port.interpolate == ir::Interpolate::Linear ? shape.screen : shape.perspective;
    if (weighed == nullptr || weighed->interpolate != port.interpolate ||
        weighed->sampleAt != port.sampleAt) {
      weighed = &port;
      // The centroid of a partly covered pixel may be any covered place in it. When the shader runs
      // for each sample, so may the centre.
      const bool partly = port.sampleAt == ir::SampleAt::Centroid && samples_ > 1 &&
                          own.fragment.surelyCovered != all;
      const bool loose = partly || (own.sample && port.sampleAt != ir::SampleAt::Sample);
      glm::dvec2 px = port.sampleAt == ir::SampleAt::Sample ? shadedPx : centerPx;
      if (partly && !ranged_ && own.fragment.covered != 0)
        px = samplePx(own.fragment.pixel, std::countr_zero(own.fragment.covered));
      at = ranged_ ? planes.boundedAt(px, shape.sampleWithinPx + (loose ? 0.5 : 0)) : planes.at(px);
    }
    CornerValues values;
    for (int i = 0; i < 3; ++i)
      values[i] = placed.shaded->at(placed.vertices[shape.vertices[i]], varyings_[input]).floats();
    const auto nominal =
        static_cast<float>(Barycentrics::value(at, {values[0].low, values[1].low, values[2].low}));
    phase.evaluator->setInput(
        input, lane,
        WordRange::of(ranged_ ? planes.range(at, values) : FloatRange{nominal, nominal}));
  }
}

}  // namespace rp
