#include "replay/varying_ranges.hpp"

#include "replay/vertex_shading.hpp"

namespace rp {
namespace {

constexpr auto kInterpolationError = static_cast<float>(kPerAttribute * kRounding);

}  // namespace

VaryingRanges::VaryingRanges(const cmd::Draw& draw)
    : draw_(draw),
      outputs_(draw.vertex.shader->outputs.size()),
      clipZ_(findOutput(*draw.vertex.shader, ir::Builtin::Position, 2)),
      clipW_(findOutput(*draw.vertex.shader, ir::Builtin::Position, 3)) {
  if (!draw.fragment.shader) return;
  for (const ir::Port& port : draw.fragment.shader->inputs) {
    sources_.emplace_back();
    if (port.builtin == ir::Builtin::None && port.kind == Kind::Float)
      sources_.back() =
          findOutput(*draw.vertex.shader, ir::Builtin::None, port.component, port.location);
  }
}

void VaryingRanges::beginRun(const Assembled& run) {
  radii_.assign(run.vertices.size() * outputs_, 0);
}

void VaryingRanges::keep(const Evaluator& evaluator, const RangeTrace& trace,
                         std::size_t firstVertex) {
  for (std::size_t i = 0; i < outputs_; ++i) {
    const ir::Output& output = evaluator.shader().outputs[i];
    forEachLane(output.port.kind == Kind::Float ? evaluator.batch().lanes : 0, [&](int lane) {
      const FloatRange range = trace.at(evaluator.placeOf(output.variable.id), lane);
      radii_[(firstVertex + lane) * outputs_ + i] =
          range.high > range.low ? (range.high - range.low) / 2 : 0;
    });
  }
}

std::optional<FloatRange> VaryingRanges::cornersOf(std::size_t input,
                                                   const PlacedShape& placed) const {
  if (!sources_[input] || placed.vertices.size() == 1 ||
      draw_.fragment.shader->inputs[input].interpolate >= ir::Interpolate::Flat)
    return std::nullopt;
  FloatRange corners{kInfinity, -kInfinity};
  for (const std::uint32_t vertex : placed.vertices)
    corners = hull(corners, placed.shaded->at(vertex, sources_[input]).floats());
  return corners;
}

void VaryingRanges::widenInputs(Evaluator& evaluator, RangeTrace& trace,
                                std::span<const FragmentLane> lanes) const {
  const ir::Shader& shader = evaluator.shader();
  for (std::size_t input = 0; input < shader.inputs.size(); ++input) {
    const ir::Value place = shader.inputRegisters[input];
    const bool isDepthOrW = shader.inputs[input].builtin == ir::Builtin::FragCoord &&
                            shader.inputs[input].component >= 2;
    if (!place || (!sources_[input] && !isDepthOrW)) continue;
    float radius = 0;
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
      const PlacedShape& placed = lanes[lane].placed;
      const float value = asFloat(evaluator.values(place.id)[lane]);
      if (isDepthOrW) {
        radius = kInterpolationError * std::abs(value);
      } else if (lane == 0 || placed.shape != lanes[lane - 1].placed.shape) {
        radius = 0;
        for (const std::uint32_t vertex : placed.vertices)
          radius = std::max(radius, radiusOf(vertex, sources_[input]));
        radius += kInterpolationError *
                  cornersOf(input, placed).value_or(FloatRange{}).largestMagnitude();
      }
      trace.widen(place.id, static_cast<int>(lane), {value - radius, value + radius});
    }
  }
}

float VaryingRanges::depthError(const PlacedShape& placed) const {
  float largest = 0;
  for (const std::uint32_t vertex : placed.vertices) {
    const float z = asFloat(placed.shaded->at(vertex, clipZ_).low);
    const float w = asFloat(placed.shaded->at(vertex, clipW_).low);
    // A corner behind the eye is clipped away.
    if (w > std::abs(z) / 2)
      largest = std::max(
          largest, (radiusOf(vertex, clipZ_) + radiusOf(vertex, clipW_) * std::abs(z) / w) / w);
  }
  return largest;
}

}  // namespace rp
