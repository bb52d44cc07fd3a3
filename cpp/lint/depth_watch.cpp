#include "lint/depth_watch.hpp"

#include "numeric/rounding.hpp"
#include "replay/vertex_shading.hpp"
#include "texture/addressing.hpp"

namespace rp::lint {
namespace {

// Half a step of the coarsest grid that a device may snap to, which has 4 subpixel bits.
constexpr double kSnapPx = 1.0 / 32;
constexpr double kPlaneRoundings = 4;
// A row of the projection, the division by w, and the viewport's product and sum.
constexpr double kProjectionRoundings = 4 + kDivisionRoundings + 2;

bool writesColor(const cmd::Draw& draw) {
  return draw.fragment.shader &&
         std::ranges::any_of(draw.colors,
                             [](const cmd::ColorTarget& target) { return target.writeMask != 0; });
}

}  // namespace

DepthWatch::DepthWatch(CommandScope& scope, const cmd::Draw& draw, DepthRecords& records)
    : scope_(scope), draw_(draw), image_(scope.list->images.at(draw.depth->surface.image)) {
  std::vector<DepthRecord>& own = records[{draw.depth->surface.image, draw.depth->surface.layer}];
  own.resize(static_cast<std::size_t>(image_.size.x) * image_.size.y * image_.samples);
  records_ = own;
  for (std::uint32_t axis = 0; axis < 4; ++axis)
    position_[axis] = findOutput(*draw.vertex.shader, ir::Builtin::Position, axis);
  if (!position_[2]) return;
  const ir::Shader& shader = *draw.vertex.shader;
  depthLine_ = shader.symbols.outputLines[*position_[2]];
  // GLSL has no declaration of gl_Position, so the line that gives it its last value stands in.
  for (const ir::Instruction& each : shader.body) {
    if (scope.list->api != Api::WebGpu && each.op == ir::Op::Store &&
        each.immediate == shader.outputs[*position_[2]].variable.id)
      depthLine_ = each.line;
  }
}

DepthRecord& DepthWatch::storedAt(glm::ivec2 pixel, int sample) const {
  return records_[(static_cast<std::size_t>(pixel.y) * image_.size.x + pixel.x) * image_.samples +
                  sample];
}

float DepthWatch::stepAt(float depth) const {
  if (image_.format == TexelFormat::Depth16Unorm) return 1.0F / 65535;
  return image_.format == TexelFormat::Depth24 ? 0x1p-24F : std::max(depth * 0x1p-23F, 0x1p-126F);
}

DepthRecord DepthWatch::recordOf(const PlacedShape& placed, glm::ivec2 pixel,
                                 float vertexError) const {
  const Shape& shape = *placed.shape;
  DepthRecord record{.command = static_cast<std::uint32_t>(scope_.command),
                     .vertexError = vertexError};
  for (const std::uint32_t vertex : placed.vertices) {
    for (const auto& output : position_)
      record.primitive = (record.primitive ^ placed.shaded->at(vertex, output).low) * 0x9e3779b1 +
                         (record.primitive >> 15);
  }
  const auto errorOf = [&](glm::dvec3 corners) {
    const glm::dvec2 slope = glm::abs(shape.screen.slope(corners - corners.x));
    const glm::dvec3 sizes = glm::abs(corners);
    return static_cast<float>((slope.x + slope.y) * kSnapPx +
                              kPlaneRoundings * kRounding * std::max({sizes.x, sizes.y, sizes.z}));
  };
  if (shape.cornerDepths != glm::dvec3(shape.cornerDepths.x))
    record.slopeError = errorOf(shape.cornerDepths);
  const glm::dvec3 inverseWs(shape.inverseWs[0].low, shape.inverseWs[1].low,
                             shape.inverseWs[2].low);
  record.inverseW =
      static_cast<float>(Barycentrics::value(shape.screen.at(glm::dvec2(pixel) + 0.5), inverseWs));
  record.inverseWError = errorOf(inverseWs);
  return record;
}

std::optional<Site> DepthWatch::conflictOf(const DepthRecord& own,
                                           const DepthRecord& stored) const {
  const cmd::Compare compare = draw_.depth->compare;
  if (stored.command == DepthRecord::kNone || compare == cmd::Compare::Always ||
      compare == cmd::Compare::Never)
    return std::nullopt;
  const float gap = std::abs(own.depth - stored.depth);
  const float slopeError = own.slopeError + stored.slopeError;
  const float vertexError = own.vertexError + stored.vertexError;
  if (gap > slopeError + vertexError + stepAt(own.depth)) return std::nullopt;

  const auto& earlier = std::get<cmd::Draw>(scope_.list->commands[stored.command]);
  const bool samePlace = own.primitive == stored.primitive;
  // A bias is taken at its word, unless it is only a constant and the slopes outweigh that.
  const cmd::DepthBias& bias = draw_.rasterization.depthBias;
  const cmd::DepthBias& earlierBias = earlier.rasterization.depthBias;
  if (bias.slopeScale != earlierBias.slopeScale ||
      (bias.constant != earlierBias.constant && (samePlace || gap >= slopeError)))
    return std::nullopt;
  const ir::Shader* shader = draw_.vertex.shader.get();
  const bool sameProgram = earlier.vertex.shader == draw_.vertex.shader &&
                           earlier.fragment.shader == draw_.fragment.shader;
  const bool bothInvariant =
      shader->symbols.positionIsInvariant && earlier.vertex.shader->symbols.positionIsInvariant;
  const bool repeatsItself = sameProgram || bothInvariant || vertexError == 0;

  if (!samePlace &&
      std::abs(own.inverseW - stored.inverseW) > 4 * (own.inverseWError + stored.inverseWError)) {
    // A larger error of the vertex shader may move both alike, so it is tried at its own line.
    const double projectionError = kProjectionRoundings * kRounding * (own.depth + stored.depth);
    if (gap > slopeError + projectionError + stepAt(own.depth)) return std::nullopt;
    return Site{Hazard::DepthPrecision, shader};
  }
  // A tie is no hazard where both sides are bound to have the same bits.
  if (gap == 0 && repeatsItself && (samePlace || slopeError == 0)) return std::nullopt;
  if (!sameProgram && (samePlace || compare == cmd::Compare::Equal || !writesColor(earlier)))
    return Site{Hazard::NotInvariant, shader, depthLine_};
  return Site{gap > slopeError + vertexError ? Hazard::DepthPrecision : Hazard::DepthFight, shader};
}

bool DepthWatch::isClose(DepthRecord record, const FragmentRange& fragment) const {
  for (int sample = 0; sample < image_.samples; ++sample) {
    record.depth = fragment.depths[sample].low;
    if ((fragment.covered >> sample & 1) != 0 &&
        conflictOf(record, storedAt(fragment.pixel, sample)))
      return true;
  }
  return false;
}

void DepthWatch::judge(DepthRecord record, Fragment& fragment, Notebook& notebook) const {
  const Plan& plan = *scope_.plan;
  for (int sample = 0; sample < image_.samples; ++sample) {
    if ((fragment.covered >> sample & 1) == 0) continue;
    record.depth = fragment.depths[sample];
    const DepthRecord& stored = storedAt(fragment.pixel, sample);
    const std::optional<Site> site = conflictOf(record, stored);
    if (!site) continue;
    const std::span lines = plan.linesOf(site->shader);
    const bool changes =
        site->line < lines.size() && (lines[site->line] & setOf(site->hazard)) != 0;
    if (plan.surveys || changes) {
      notebook.note(*site, {.pixel = fragment.pixel, .values = {record.depth, stored.depth}});
      Tally& tally = notebook.tallyOf(*site);
      tally.firstCommand = std::min<std::size_t>(tally.firstCommand, stored.command);
    }
    if (!changes) continue;
    const cmd::Compare compare = draw_.depth->compare;
    const float toward = mayPass(compare, 1) ? -1 : (mayPass(compare, 4) ? 1 : 0);
    fragment.depths[sample] =
        stored.depth + toward * 2 * std::max(stepAt(stored.depth), 0x1p-23F * stored.depth);
    if (plan.variant == 1) fragment.covered &= ~(1 << sample);
  }
}

void DepthWatch::store(DepthRecord record, const Fragment& fragment, SampleMask passed) const {
  for (int sample = 0; draw_.depth->write && sample < image_.samples; ++sample) {
    record.depth = fragment.depths[sample];
    if ((passed >> sample & 1) != 0) storedAt(fragment.pixel, sample) = record;
  }
}

}  // namespace rp::lint
