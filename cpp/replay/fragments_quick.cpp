// The quick twins of FragmentShading's steps, for the nominal domain.

#include "replay/fragment_shading.hpp"

namespace rp {
namespace {

using F64x4 = double __attribute__((vector_size(32)));
using I64x4 = std::int64_t __attribute__((vector_size(32)));

bool isPlainlyInterpolated(const ir::Port& port) {
  return port.interpolate == ir::Interpolate::Perspective &&
         port.sampleAt == ir::SampleAt::Center && port.kind == Kind::Float;
}

// Bit n is whether lane n is negative.
int signsOf(const I64x4& values) {
  using Bits = bool __attribute__((ext_vector_type(4)));
  return std::bit_cast<std::uint8_t>(__builtin_convertvector(values < 0, Bits)) & 15;
}

// One edge function across the quads of a row. Its four lanes are a pixel's samples, or with one
// sample a pixel, a quad's pixels.
struct EdgeWalk {
  I64x4 atOrigin;
  std::int64_t perColumn;
  std::int64_t perRow;
  std::int64_t bestInQuad;  // its greatest value in the quad at the origin

  I64x4 at(int column, int row) const { return atOrigin + (perColumn * column + perRow * row); }
};

}  // namespace

void FragmentShading::setDepthsQuickly(const Shape& shape,
                                       std::array<FragmentRange, 4>& quad) const {
  const cmd::Viewport& viewport = work_.draw->rasterization.viewport;
  const auto [near, far] = std::minmax(viewport.minDepth, viewport.maxDepth);
  const glm::dvec3 corners = shape.cornerDepths;
  const auto depthsAt = [&](const F64x4& x, const F64x4& y) {
    const auto [second, third, sum] = shape.screen.weightsAt(x, y);
    const F64x4 exact =
        corners.x + (second * (corners.y - corners.x) + third * (corners.z - corners.x)) / sum;
    const simd::F32x4 depths = __builtin_convertvector(exact, simd::F32x4) + shape.depthBias.low;
    return depths > near ? simd::atMost(depths, far) : simd::splat<simd::F32x4>(near);
  };
  if (samples_ == 1) {
    const glm::dvec2 first(quad[0].pixel);
    const simd::F32x4 depths =
        depthsAt(first.x + F64x4{0.5, 1.5, 0.5, 1.5}, first.y + F64x4{0.5, 0.5, 1.5, 1.5});
    for (int i = 0; i < 4; ++i) quad[i].depths[0] = {depths[i], depths[i]};
    return;
  }
  const auto& [a, b, c, d] = work_.device->samplePositions;
  F64x4 across = F64x4{double(a.x), double(b.x), double(c.x), double(d.x)} * 0.125;
  const F64x4 down = F64x4{double(a.y), double(b.y), double(c.y), double(d.y)} * 0.125;
  if (work_.device->sampleDepths == SampleDepths::MirroredInX) across = 1 - across;
  for (FragmentRange& fragment : quad) {
    if (fragment.covered == 0) continue;
    const simd::F32x4 depths =
        depthsAt(double(fragment.pixel.x) + across, double(fragment.pixel.y) + down);
    for (int sample = 0; sample < 4; ++sample)
      fragment.depths[sample] = {depths[sample], depths[sample]};
  }
}

bool FragmentShading::addQuickly(const PlacedShape& placed, int firstRow, int endRow) {
  const Shape& shape = *placed.shape;
  if (shape.core || shape.doubtful || shape.mayBeCutByDepth ||
      shape.sureFromUnits != glm::ivec2(0) || !work_.options->wantedPixels.empty())
    return false;
  Outline::EdgeFunctions storage;
  const auto edges = shape.outline.edgeFunctions(shape.drawsForward, storage);
  if (edges.empty()) return false;

  I64x4 across;
  I64x4 down;
  for (int i = 0; i < 4; ++i) {
    const glm::ivec2 eighths = samples_ == 1 ? glm::ivec2(4 + 8 * (i % 2), 4 + 8 * (i / 2))
                                             : work_.device->samplePositions[i];
    across[i] = eighths.x * (kOutlineUnitsPerPx / 8);
    down[i] = eighths.y * (kOutlineUnitsPerPx / 8);
  }
  std::array<EdgeWalk, Polygon::kCapacity> walkStorage;
  const std::span walks = std::span(walkStorage).first(edges.size());
  for (std::size_t i = 0; i < edges.size(); ++i) {
    const auto [atOrigin, perX, perY] = edges[i];
    const std::int64_t perColumn = perX * kOutlineUnitsPerPx;
    const std::int64_t perRow = perY * kOutlineUnitsPerPx;
    walks[i] = {
        {},
        perColumn,
        perRow,
        atOrigin + 2 * (std::max<std::int64_t>(perColumn, 0) + std::max<std::int64_t>(perRow, 0))};
    for (int lane = 0; lane < 4; ++lane)
      walks[i].atOrigin[lane] = atOrigin + perX * across[lane] + perY * down[lane];
  }
  const auto insideAt = [&](int column, int row) {
    I64x4 all{};
    for (const EdgeWalk& walk : walks) all |= walk.at(column, row);
    return signsOf(all) ^ 15;
  };
  const auto sampleMask = static_cast<int>(work_.draw->rasterization.sampleMask & 15);

  for (int row = std::max(firstRow, shape.box.min.y & ~1); row < endRow && row <= shape.box.max.y;
       row += 2) {
    // Each edge rules out the quads on one side of a column.
    std::int64_t first = shape.box.min.x & ~1;
    std::int64_t last = shape.box.max.x;
    for (const EdgeWalk& walk : last - first > 8 ? walks : walks.first(0)) {
      const std::int64_t best = walk.bestInQuad + walk.perRow * row;
      if (walk.perColumn > 0)
        first = std::max(first, (-best / walk.perColumn - 1) & ~std::int64_t{1});
      if (walk.perColumn < 0) last = std::min(last, best / -walk.perColumn + 1);
    }
    for (auto column = static_cast<int>(std::min(first, last + 1)); first <= last && column <= last;
         column += 2) {
      const int ofPixels = samples_ == 1 ? insideAt(column, row) : 0;
      std::array<SampleMask, 4> covered{};
      for (int i = 0; i < 4; ++i) {
        const glm::ivec2 pixel(column + i % 2, row + i / 2);
        if (shape.box.contains(pixel))
          covered[i] =
              (samples_ == 1 ? ofPixels >> i & 1 : insideAt(pixel.x, pixel.y)) & sampleMask;
      }
      if (std::bit_cast<Word>(covered) == 0) continue;
      std::array<FragmentRange, 4> quad;
      for (int i = 0; i < 4; ++i)
        quad[i] = {{column + i % 2, row + i / 2},
                   shape.mayFaceFront,
                   shape.mayFaceBack,
                   covered[i],
                   covered[i]};
      if (work_.draw->depth) setDepthsQuickly(shape, quad);
      addVisible(placed, quad);
    }
  }
  return true;
}

bool FragmentShading::setInputsQuickly(Phase& phase) {
  const auto count = static_cast<int>(phase.lanes.size());
  if (perSample_ || work_.draw->topology == cmd::Topology::Points) return false;
  for (const ir::Port& port : shader_->inputs) {
    const bool isFlat = port.interpolate >= ir::Interpolate::Flat || port.kind == Kind::Integer;
    if (port.builtin == ir::Builtin::None && !isFlat && !isPlainlyInterpolated(port)) return false;
  }

  // Vectors of four run past the end of a shape's lanes, and the next shape writes over that.
  std::array<std::array<double, kShaderLanes + 4>, 3> weights;
  std::array<int, kShaderLanes + 1> starts;
  int shapes = 0;
  for (int lane = 0; lane < count; ++lane) {
    const Shape* shape = phase.lanes[lane].placed.shape;
    if (shape->anywhere) return false;
    if (lane == 0 || shape != phase.lanes[lane - 1].placed.shape) starts[shapes++] = lane;
    const glm::dvec2 px = glm::dvec2(phase.lanes[lane].fragment.pixel) + 0.5;
    const std::array own = shape->perspective.weightsAt(px.x, px.y);
    for (int i = 0; i < 3; ++i) weights[i][lane] = own[i];
  }
  starts[shapes] = count;
  for (auto& each : weights) std::fill_n(&each[count], 4, 1);

  for (const std::size_t input : phase.evaluator->part().inputs) {
    const ir::Port& port = shader_->inputs[input];
    ShaderLanes& values = phase.evaluator->values(shader_->inputRegisters[input].id);
    if (port.builtin != ir::Builtin::None || !isPlainlyInterpolated(port)) {
      for (int lane = 0; lane < count; ++lane) {
        const Lane& own = phase.lanes[lane];
        values[lane] = (port.builtin == ir::Builtin::None
                            ? flatInput(input, own.placed)
                            : builtinInput(port, own, glm::dvec2(own.fragment.pixel) + 0.5))
                           .low;
      }
      continue;
    }
    std::array<float, kShaderLanes + 4> interpolated{};
    for (int each = 0; each < shapes; ++each) {
      const PlacedShape& placed = phase.lanes[starts[each]].placed;
      const auto corner = [&](int i) -> double {
        return asFloat(
            placed.shaded->at(placed.vertices[placed.shape->vertices[i]], varyings_[input]).low);
      };
      const double first = corner(0);
      const double toSecond = corner(1) - first;
      const double toThird = corner(2) - first;
      for (int lane = starts[each]; lane < starts[each + 1]; lane += 4) {
        const auto weight = [&](int i) { return simd::load<F64x4>(&weights[i][lane]); };
        simd::store(
            &interpolated[lane],
            __builtin_convertvector(
                first + (weight(0) * toSecond + weight(1) * toThird) / weight(2), simd::F32x4));
      }
    }
    values = simd::load<ShaderLanes>(interpolated.data());
  }
  return true;
}

void FragmentShading::mergeQuickly(LaneMask lanes) {
  const auto valuesOf = [&](std::size_t output) {
    return &last_.evaluator->values(last_.evaluator->placeOf(shader_->outputs[output].variable.id));
  };
  if (colorOutputs_.size() != 1 ||
      std::ranges::count(colorOutputs_[0], std::optional<std::size_t>()) > 0)
    return forEachLane(lanes, [&](int lane) { merge(lane); });
  std::array<const ShaderLanes*, 4> channels{};
  for (int i = 0; i < 4; ++i) channels[i] = valuesOf(*colorOutputs_[0][i]);
  const ShaderLanes* discarded = discarded_ ? valuesOf(*discarded_) : nullptr;
  forEachLane(lanes, [&](int lane) {
    if (discarded != nullptr && (*discarded)[lane] == 1) last_.lanes[lane].fragment.covered = 0;
    for (int i = 0; i < 4; ++i) colors_[0][i] = (*channels[i])[lane];
    mergeNominal(lane);
  });
}

}  // namespace rp
