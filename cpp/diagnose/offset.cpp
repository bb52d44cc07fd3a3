#include "diagnose/offset.hpp"

#include <glm/geometric.hpp>

namespace rp::estimate {
namespace {

// A pixel's world position projects to where the device really sampled.
std::optional<glm::dvec2> offsetFromPositions(const Evidence& evidence) {
  const BoundPass& pass = evidence.subject.prediction->pass();
  const Api api = evidence.subject.prediction->profile().api;
  const glm::dvec2 half = glm::dvec2(pass.size.width, pass.size.height) * 0.5;
  std::array<std::vector<double>, 2> offsets;
  for (const PixelXy pixel : evidence.sample) {
    const glm::dvec4 clip =
        pass.program->shadeVertexExactly(0, {.position = evidence.at(pixel).position}, api);
    const glm::dvec2 offset =
        glm::dvec2(pixel) + 0.5 - half * (glm::dvec2(clip.x, -clip.y) / clip.w + 1.0);
    if (!evidence.at(pixel).isForeground() || !std::isfinite(offset.x + offset.y)) continue;
    for (int axis = 0; axis < 2; ++axis) offsets[axis].push_back(offset[axis]);
  }
  if (offsets[0].empty()) return std::nullopt;
  const glm::dvec2 offset(median(offsets[0]), median(offsets[1]));
  return glm::length(offset) <= pass.size.width + pass.size.height ? std::optional(offset)
                                                                   : std::nullopt;
}

// Keeps the offset whose simulation is closest to the device's image.
class Search {
 public:
  explicit Search(const Evidence& evidence) : evidence_(evidence) {
    for (const PixelXy pixel : evidence.sample) add(pixel);
    // An offset that goes too far still mends the wrong pixels, but it breaks their neighbours.
    const PixelBox whole = wholeImage(evidence.device.size);
    for (const PixelXy pixel : evidence.sample) {
      for (const PixelXy step : {PixelXy(1, 0), {-1, 0}, {0, 1}, {0, -1}}) {
        if (whole.contains(pixel + step)) add(pixel + step);
      }
    }
    unshiftedMisfit_ = bestMisfit_ = misfitOf({});
  }

  glm::dvec2 best() const { return best_; }
  bool gained() const { return bestMisfit_ < 0.9 * unshiftedMisfit_; }

  void consider(glm::dvec2 offset) {
    if (bestMisfit_ == 0 || std::ranges::count(tried_, offset) > 0) return;
    const double misfit = misfitOf(offset);
    if (misfit < bestMisfit_) std::tie(best_, bestMisfit_) = std::pair(offset, misfit);
  }

  // Walks downhill by one stride in any of eight directions, as long as that gains.
  void descend(double stridePx) {
    for (int strides = 0; strides < 6; ++strides) {
      const glm::dvec2 from = best_;
      PixelBox{{-1, -1}, {1, 1}}.forEach(
          [&](glm::ivec2 way) { consider(from + stridePx * glm::dvec2(way)); });
      if (best_ == from) return;
    }
  }

  void scanEachAxis(double stridePx) {
    for (const glm::dvec2 axis : {glm::dvec2(1, 0), {0, 1}}) {
      const glm::dvec2 centre = best_;
      for (int strides = -6; strides <= 6; ++strides) consider(centre + strides * stridePx * axis);
    }
  }

 private:
  // Wrong pixels lie together, so the sample and its neighbours name many of them several times.
  void add(PixelXy pixel) {
    const auto known = std::ranges::find(pixels_, pixel);
    if (known == pixels_.end()) {
      pixels_.push_back(pixel);
      times_.push_back(1);
    } else {
      ++times_[known - pixels_.begin()];
    }
  }

  double misfitAt(const Simulation& simulation, PixelXy pixel, std::uint32_t winner) const {
    const Pixel actual = evidence_.at(pixel);
    if (!actual.isFinite()) return 0;
    const BoundPass& pass = evidence_.subject.prediction->pass();
    const float id = winner == kNoTriangle ? 0 : static_cast<float>(pass.drawOf(winner).id);
    const Readback judged = pass.readbackOf(winner);
    const double ofId = judged.id && id != actual.id ? 1 : 0;
    if (!judged.position && !judged.depth && !judged.color) return ofId;

    const BoundedFragment fragment = simulation.fragmentAt(pixel, winner);
    if (simulation.gives(pixel, fragment, actual)) return 0;
    const PixelDifference difference(fragment.value, actual);
    return std::sqrt(judged.position ? difference.position
                                     : ofId + (judged.depth ? difference.depth : 0) +
                                           (judged.color ? difference.color : 0));
  }

  // Unlike the share of pixels that agree, this shrinks as an offset gets close. The root keeps a
  // few pixels on edges from ruling it. It is counted only until it passes the best so far.
  double misfitOf(glm::dvec2 offset) {
    tried_.push_back(offset);
    const Simulation simulation(evidence_.subject,
                                shifted(evidence_.subject.prediction->pass(), offset));
    double misfit = 0;
    const std::vector<std::uint32_t> winners = simulation.winnersAt(pixels_);
    for (std::size_t i = 0; i < pixels_.size() && !(misfit >= bestMisfit_); ++i)
      misfit += times_[i] * misfitAt(simulation, pixels_[i], winners[i]);
    return misfit;
  }

  const Evidence& evidence_;
  std::vector<PixelXy> pixels_;
  std::vector<int> times_;
  std::vector<glm::dvec2> tried_;
  glm::dvec2 best_{};
  double bestMisfit_ = std::numeric_limits<double>::infinity();
  double unshiftedMisfit_ = 0;
};

}  // namespace

std::optional<glm::dvec2> offsetPx(const Evidence& evidence) {
  Search search(evidence);
  std::optional<glm::dvec2> rough;
  if (evidence.judged().position) {
    rough = offsetFromPositions(evidence);
  } else {
    for (const double stridePx : {1.0, 0.5, 0.25, 0.125, 0.0625}) search.descend(stridePx);
    rough = search.best();
  }
  if (!rough) return std::nullopt;

  // Snapping blurs that by up to half a step. Try round numbers near it, then ever finer scans.
  for (const double parts : {2, 8, 10, 20, 100, 1024})
    search.consider(glm::round(*rough * parts) / parts);
  if (!search.gained()) return std::nullopt;
  for (int round = 0; round < 3; ++round) {
    search.scanEachAxis(
        std::ldexp(evidence.subject.prediction->profile().stepPx(), -3 - 2 * round));
  }
  return search.best();
}

}  // namespace rp::estimate
