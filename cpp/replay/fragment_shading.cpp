#include "replay/fragment_shading.hpp"

namespace rp {
namespace {

Fragment nominalOf(const FragmentRange& fragment) {
  const auto& [a, b, c, d] = fragment.depths;
  return {fragment.pixel, fragment.mayFaceFront, fragment.covered, {a.low, b.low, c.low, d.low}};
}

}  // namespace

FragmentShading::FragmentShading(const FragmentWork& work)
    : work_(work),
      shader_(work.draw->fragment.shader.get()),
      ranged_(work.domain == Domain::Ranged),
      samples_(work.merger->samples()),
      columns_(work.merger->size().x),
      cover_(*work.draw, *work.device, samples_),
      observer_(work.options->observer != nullptr ? work.options->observer->watchFragments()
                                                  : nullptr),
      colorRanges_(work.draw->colors.size()),
      colors_(work.draw->colors.size()) {
  if (shader_ == nullptr) return;
  const auto& [early, last, carried] = work.split;
  if (early) early_.evaluator.emplace(*shader_, *early, *work.resources, *work.device, work.domain);
  last_.evaluator.emplace(*shader_, last, *work.resources, *work.device, work.domain,
                          observer_.get());
  needsHelpers_ = early || last.needsQuads;
  for (const ir::Port& port : shader_->inputs) {
    varyings_.push_back(
        findOutput(*work.draw->vertex.shader, ir::Builtin::None, port.component, port.location));
    perSample_ = perSample_ || port.builtin == ir::Builtin::SampleIndex ||
                 port.sampleAt == ir::SampleAt::Sample;
  }
  for (const cmd::ColorTarget& target : work.draw->colors) {
    colorOutputs_.emplace_back();
    for (std::uint32_t i = 0; i < 4; ++i)
      colorOutputs_.back()[i] = findOutput(*shader_, ir::Builtin::None, i, target.location);
  }
  discarded_ = findOutput(*shader_, ir::Builtin::Discarded, 0);
  depthOutput_ = findOutput(*shader_, ir::Builtin::FragDepth, 0);
  maskOutput_ = findOutput(*shader_, ir::Builtin::SampleMask, 0);
  if (work.draw->rasterization.alphaToCoverage && samples_ > 1)
    alphaOutput_ = findOutput(*shader_, ir::Builtin::None, 3);
  interpolatesQuickly_ = work.isQuick && !perSample_ &&
                         work.draw->topology != cmd::Topology::Points &&
                         std::ranges::all_of(shader_->inputs, suitsQuickPath);
  testsEarly_ = !depthOutput_ && !shader_->hasSideEffects;
}

glm::dvec2 FragmentShading::samplePx(glm::ivec2 pixel, int sample) const {
  return glm::dvec2(pixel) + (samples_ == 1
                                  ? glm::dvec2(0.5)
                                  : glm::dvec2(work_.device->samplePositions[sample]) / 8.0);
}

FloatRange FragmentShading::depthAt(const Shape& shape, glm::dvec2 px) const {
  const double depth = shape.depthAt(px);
  if (!ranged_) return FloatRange::point(static_cast<float>(depth) + shape.depthBias.low);
  if (shape.depthError == 0)
    return ranges::add(FloatRange::point(static_cast<float>(depth)), shape.depthBias);
  return ranges::add(enclosing(depth - shape.depthError, depth + shape.depthError),
                     shape.depthBias);
}

FloatRange FragmentShading::clampedDepth(FloatRange depth) const {
  const cmd::Viewport& viewport = work_.draw->rasterization.viewport;
  const auto [near, far] = std::minmax(viewport.minDepth, viewport.maxDepth);
  const auto within = [](float x, float least, float most) {
    return x > least ? std::min(x, most) : least;
  };
  const FloatRange inViewport{within(depth.low, near, far), within(depth.high, near, far)};
  // OpenGL ES only promises to clamp to the attachment's range.
  return ranged_ ? hull(inViewport, {within(depth.low, 0, 1), within(depth.high, 0, 1)})
                 : inViewport;
}

FragmentRange FragmentShading::fragmentAt(const Shape& shape, glm::ivec2 pixel) const {
  FragmentRange fragment{pixel, shape.mayFaceFront, shape.mayFaceBack};
  if (!shape.box.contains(pixel)) return fragment;
  const std::span wanted = work_.options->wantedPixels;
  if (!wanted.empty() && wanted[pixel.y * columns_ + pixel.x] == 0) return fragment;
  const cmd::Rasterization& state = work_.draw->rasterization;
  for (int sample = 0; sample < samples_; ++sample) {
    if ((state.sampleMask >> sample & 1) == 0) continue;
    const glm::dvec2 px = samplePx(pixel, sample);
    Cover cover = shape.cover(glm::ivec2(px * double{kOutlineUnitsPerPx}));
    if (cover == Cover::No) continue;
    if (work_.draw->depth || shape.mayBeCutByDepth) {
      const bool mirrored = work_.device->sampleDepths == SampleDepths::MirroredInX;
      const FloatRange depth = depthAt(shape, {mirrored ? 2 * pixel.x + 1 - px.x : px.x, px.y});
      fragment.depths[sample] = clampedDepth(depth);
      const auto [near, far] = std::minmax(state.viewport.minDepth, state.viewport.maxDepth);
      if (shape.mayBeCutByDepth && (depth.low < near || depth.high > far)) cover = Cover::Possibly;
    }
    fragment.covered |= 1 << sample;
    if (cover == Cover::Surely) fragment.surelyCovered |= 1 << sample;
  }
  return fragment;
}

bool FragmentShading::isHidden(const FragmentRange& fragment) const {
  return ranged_ ? work_.merger->isHidden(fragment) : work_.merger->isHidden(nominalOf(fragment));
}

bool FragmentShading::isWanted(glm::ivec2 quad, const PixelBox& within) const {
  const std::span wanted = work_.options->wantedPixels;
  if (wanted.empty()) return true;
  const std::uint8_t* upper = &wanted[quad.y * columns_ + quad.x];
  const std::uint8_t* lower = quad.y < within.max.y ? upper + columns_ : upper;
  const int right = quad.x < within.max.x ? 1 : 0;
  return (upper[0] | upper[right] | lower[0] | lower[right]) != 0;
}

void FragmentShading::add(const PlacedShape& placed, int firstRow, int endRow) {
  constexpr int kScannedWholePx = 8;
  if (work_.isQuick && addQuickly(placed, firstRow, endRow)) return;
  const Shape& shape = *placed.shape;
  for (int row = std::max(firstRow, shape.box.min.y & ~1); row < endRow && row <= shape.box.max.y;
       row += 2) {
    glm::dvec2 span(shape.box.min.x, shape.box.max.x);
    if (span.y - span.x > kScannedWholePx) {
      const glm::dvec2 reached = shape.outline.spanPx(row, row + 2);
      span = {std::max(span.x, reached.x - 1), std::min(span.y, reached.y)};
    }
    for (int column = static_cast<int>(span.x) & ~1; column <= span.y; column += 2) {
      if (!isWanted({column, row}, shape.box)) continue;
      std::array<FragmentRange, 4> quad;
      for (int i = 0; i < 4; ++i) quad[i] = fragmentAt(shape, {column + i % 2, row + i / 2});
      addVisible(placed, quad);
    }
  }
}

void FragmentShading::addVisible(const PlacedShape& placed, std::array<FragmentRange, 4>& quad) {
  SampleMask covered = 0;
  for (FragmentRange& fragment : quad) {
    if (fragment.covered != 0 && testsEarly_ && isHidden(fragment) &&
        !(observer_ && observer_->wantsHidden(placed, fragment)))
      fragment.covered = fragment.surelyCovered = 0;
    covered |= fragment.covered;
  }
  if (covered != 0 && !perSample_) addQuad(placed, quad, std::nullopt);
  for (int sample = 0; perSample_ && sample < samples_; ++sample) {
    if ((covered >> sample & 1) != 0) addQuad(placed, quad, sample);
  }
}

void FragmentShading::addQuad(const PlacedShape& placed, const std::array<FragmentRange, 4>& quad,
                              std::optional<int> sample) {
  std::vector<Lane>& lanes = (early_.evaluator ? early_ : last_).lanes;
  for (FragmentRange fragment : quad) {
    if (sample) fragment.covered &= 1 << *sample;
    fragment.surelyCovered &= fragment.covered;
    if (fragment.covered == 0 && !needsHelpers_) continue;
    lanes.push_back({placed, fragment, sample});
    if (lanes.size() == kShaderLanes) early_.evaluator ? flushEarly() : flushLast();
  }
}

void FragmentShading::flush() {
  if (early_.evaluator) flushEarly();
  flushLast();
}

// Gives the lanes that are not helpers.
LaneMask FragmentShading::shade(Phase& phase) {
  Evaluator::Batch batch{firstLanes(phase.lanes.size())};
  const bool needsInputs = phase.evaluator && !setInputsQuickly(phase);
  forEachLane(batch.lanes, [&](int lane) {
    batch.helpers |= static_cast<LaneMask>(phase.lanes[lane].fragment.covered == 0) << lane;
    if (needsInputs) setInputs(phase, lane);
  });
  // A device may or may not shade a fragment that the tests would drop.
  batch.doubtful = batch.lanes;
  if (observer_) observer_->beginBatch(phase.lanes);
  if (phase.evaluator && batch.lanes != 0) {
    phase.evaluator->start(batch);
    phase.evaluator->resume();
  }
  return batch.lanes & ~batch.helpers;
}

void FragmentShading::flushEarly() {
  std::array<std::uint8_t, kShaderLanes> storage{};
  std::size_t count = 0;
  forEachLane(shade(early_), [&](int lane) { storage[count++] = lane; });
  for (std::span left = std::span(storage).first(count); !left.empty();) {
    const std::span taken = left.first(std::min(left.size(), kShaderLanes - last_.lanes.size()));
    last_.evaluator->takeLanes(*early_.evaluator, work_.split.carried, taken,
                               static_cast<int>(last_.lanes.size()));
    for (const std::uint8_t lane : taken) last_.lanes.push_back(early_.lanes[lane]);
    if (last_.lanes.size() == kShaderLanes) flushLast();
    left = left.subspan(taken.size());
  }
  early_.lanes.clear();
}

void FragmentShading::flushLast() {
  const LaneMask lanes = shade(last_);
  if (work_.isDeferred) {
    overwriteTargets();
  } else if (work_.isQuick && last_.evaluator && !depthOutput_ && !maskOutput_ && !alphaOutput_) {
    mergeQuickly(lanes);
  } else {
    forEachLane(lanes, [&](int lane) { merge(lane); });
  }
  last_.lanes.clear();
}

void FragmentShading::applyOutputs(int lane, FragmentRange& fragment) {
  const auto keep = [&](Word surely, Word possibly) {
    fragment.surelyCovered &= surely;
    fragment.covered &= possibly;
  };
  if (discarded_) {
    const WordRange discarded = last_.evaluator->output(*discarded_, lane);
    keep(discarded == WordRange{0, 0} ? 15 : 0, discarded == WordRange{1, 1} ? 0 : 15);
  }
  if (maskOutput_) {
    const WordRange mask = last_.evaluator->output(*maskOutput_, lane);
    keep(mask.isPoint() ? mask.low : 0, mask.isPoint() ? mask.low : 15);
  }
  if (alphaOutput_) {
    // Only alphas of 0 and 1 are specified.
    const FloatRange alpha = last_.evaluator->output(*alphaOutput_, lane).floats();
    const int samples = alpha.low > 0 ? static_cast<int>(std::min(alpha.low, 1.0F) * 5) : 0;
    const Word nominal = (1U << samples) - 1;
    keep(ranged_ ? (alpha.low >= 1 ? 15 : 0) : nominal,
         ranged_ ? (alpha.high > 0 ? 15 : 0) : nominal);
  }
  if (depthOutput_)
    fragment.depths.fill(clampedDepth(last_.evaluator->output(*depthOutput_, lane).floats()));

  for (std::size_t target = 0; target < colorOutputs_.size(); ++target) {
    const Kind kind = traitsOf(work_.draw->colors[target].surface.format).kind();
    for (int i = 0; i < 4; ++i) {
      const auto output = colorOutputs_[target][i];
      const bool known = output && !last_.lanes[lane].placed.shape->anywhere;
      colorRanges_[target][i] =
          known ? last_.evaluator->output(*output, lane) : WordRange::any(kind);
      colors_[target][i] =
          known ? colorRanges_[target][i].low : (i < 3 ? 0 : (kind == Kind::Float ? wordOf(1) : 1));
    }
  }
}

void FragmentShading::merge(int lane) {
  FragmentRange& fragment = last_.lanes[lane].fragment;
  if (last_.evaluator) applyOutputs(lane, fragment);
  if (fragment.covered == 0 && !observer_) return;
  if (ranged_) {
    fragment.colors = colorRanges_;
    work_.merger->merge(fragment);
  } else {
    mergeNominal(lane);
  }
}

void FragmentShading::mergeNominal(int lane) {
  const FragmentRange& fragment = last_.lanes[lane].fragment;
  Fragment nominal = nominalOf(fragment);
  nominal.colors = colors_;
  if (observer_) observer_->merging(lane, nominal, colors_);
  const SampleMask passed = work_.merger->merge(nominal);
  if (passed != 0) work_.options->noteWritten(fragment.pixel);
  if (observer_) observer_->merged(lane, nominal, passed);
}

}  // namespace rp
