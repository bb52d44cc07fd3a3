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
      observer_(work.observer != nullptr ? work.observer->watchFragments() : nullptr),
      colorRanges_(work.draw->colors.size()),
      colors_(work.draw->colors.size()) {
  lanes_.reserve(kShaderLanes);
  if (shader_ == nullptr) return;
  evaluator_.emplace(*shader_, *work.resources, *work.device, work.domain, observer_.get());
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
  if (!work_.wantedPixels.empty() &&
      work_.wantedPixels[pixel.y * work_.wantedColumns + pixel.x] == 0)
    return fragment;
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

void FragmentShading::add(const PlacedShape& placed, int firstRow, int endRow) {
  constexpr int kScannedWholePx = 8;
  const Shape& shape = *placed.shape;
  for (int row = std::max(firstRow, shape.box.min.y & ~1); row < endRow && row <= shape.box.max.y;
       row += 2) {
    glm::dvec2 span(shape.box.min.x, shape.box.max.x);
    if (span.y - span.x > kScannedWholePx) {
      const glm::dvec2 reached = shape.outline.spanPx(row, row + 2);
      span = {std::max(span.x, reached.x - 1), std::min(span.y, reached.y)};
    }
    for (int column = static_cast<int>(span.x) & ~1; column <= span.y; column += 2) {
      std::array<FragmentRange, 4> quad;
      SampleMask covered = 0;
      for (int i = 0; i < 4; ++i) {
        quad[i] = fragmentAt(shape, {column + i % 2, row + i / 2});
        if (quad[i].covered != 0 && testsEarly_ && isHidden(quad[i]) &&
            !(observer_ && observer_->wantsHidden(placed, quad[i])))
          quad[i].covered = quad[i].surelyCovered = 0;
        covered |= quad[i].covered;
      }
      if (covered != 0 && !perSample_) addQuad(placed, quad, std::nullopt);
      for (int sample = 0; perSample_ && sample < samples_; ++sample) {
        if ((covered >> sample & 1) != 0) addQuad(placed, quad, sample);
      }
    }
  }
}

void FragmentShading::addQuad(const PlacedShape& placed, const std::array<FragmentRange, 4>& quad,
                              std::optional<int> sample) {
  const bool needsHelpers = shader_ != nullptr && shader_->needsQuads;
  for (FragmentRange fragment : quad) {
    if (sample) fragment.covered &= 1 << *sample;
    fragment.surelyCovered &= fragment.covered;
    if (fragment.covered == 0 && !needsHelpers) continue;
    lanes_.push_back({placed, fragment, sample});
    if (lanes_.size() == kShaderLanes) flush();
  }
}

void FragmentShading::flush() {
  Evaluator::Batch batch{firstLanes(lanes_.size())};
  forEachLane(batch.lanes, [&](int lane) {
    const FragmentRange& fragment = lanes_[lane].fragment;
    batch.helpers |= static_cast<LaneMask>(fragment.covered == 0) << lane;
    if (evaluator_) setInputs(lane);
  });
  // A device may or may not shade a fragment that the tests would drop.
  batch.doubtful = batch.lanes;
  if (observer_) observer_->beginBatch(lanes_);
  if (evaluator_ && batch.lanes != 0) {
    evaluator_->start(batch);
    evaluator_->resume();
  }
  forEachLane(batch.lanes & ~batch.helpers, [&](int lane) { merge(lane); });
  lanes_.clear();
}

void FragmentShading::applyOutputs(int lane, FragmentRange& fragment) {
  const auto keep = [&](Word surely, Word possibly) {
    fragment.surelyCovered &= surely;
    fragment.covered &= possibly;
  };
  if (discarded_) {
    const WordRange discarded = evaluator_->output(*discarded_, lane);
    keep(discarded == WordRange{0, 0} ? 15 : 0, discarded == WordRange{1, 1} ? 0 : 15);
  }
  if (maskOutput_) {
    const WordRange mask = evaluator_->output(*maskOutput_, lane);
    keep(mask.isPoint() ? mask.low : 0, mask.isPoint() ? mask.low : 15);
  }
  if (alphaOutput_) {
    // Only alphas of 0 and 1 are specified.
    const FloatRange alpha = evaluator_->output(*alphaOutput_, lane).floats();
    const int samples = alpha.low > 0 ? static_cast<int>(std::min(alpha.low, 1.0F) * 5) : 0;
    const Word nominal = (1U << samples) - 1;
    keep(ranged_ ? (alpha.low >= 1 ? 15 : 0) : nominal,
         ranged_ ? (alpha.high > 0 ? 15 : 0) : nominal);
  }
  if (depthOutput_)
    fragment.depths.fill(clampedDepth(evaluator_->output(*depthOutput_, lane).floats()));

  for (std::size_t target = 0; target < colorOutputs_.size(); ++target) {
    const Kind kind = traitsOf(work_.draw->colors[target].surface.format).kind();
    for (int i = 0; i < 4; ++i) {
      const auto output = colorOutputs_[target][i];
      const bool known = output && !lanes_[lane].placed.shape->anywhere;
      colorRanges_[target][i] = known ? evaluator_->output(*output, lane) : WordRange::any(kind);
      colors_[target][i] =
          known ? colorRanges_[target][i].low : (i < 3 ? 0 : (kind == Kind::Float ? wordOf(1) : 1));
    }
  }
}

void FragmentShading::merge(int lane) {
  FragmentRange& fragment = lanes_[lane].fragment;
  if (evaluator_) applyOutputs(lane, fragment);
  if (fragment.covered == 0 && !observer_) return;
  if (ranged_) {
    fragment.colors = colorRanges_;
    work_.merger->merge(fragment);
  } else {
    Fragment nominal = nominalOf(fragment);
    nominal.colors = colors_;
    if (observer_) observer_->merging(lane, nominal, colors_);
    const SampleMask passed = work_.merger->merge(nominal);
    if (passed != 0) work_.noteWritten(fragment.pixel);
    if (observer_) observer_->merged(lane, nominal, passed);
  }
}

}  // namespace rp
