#include "judge/prediction.hpp"

#include "raster/rasterize.hpp"

namespace rp {
namespace {

double farthestWinningDepth(const std::vector<Fragment>& fragments) {
  double farthest = 1;
  for (const Fragment& fragment : fragments)
    farthest = std::min(farthest, fragment.farthestDepth());
  return farthest;
}

}  // namespace

Prediction::Prediction(std::shared_ptr<const Frame> frame, const DeviceProfile& profile)
    : frame_(std::move(frame)), setup_(*frame_, profile, &landings_), surfaces_(setup_) {}

Prediction::Prediction(Frame frame, const DeviceProfile& profile)
    : Prediction(std::make_shared<const Frame>(std::move(frame)), profile) {}

std::unique_ptr<Prediction> Prediction::variant(const DeviceProfile& profile) const {
  auto other = std::make_unique<Prediction>(frame_, profile);
  index();
  other->index_ = index_;
  return other;
}

std::unique_ptr<Prediction> Prediction::twin() const {
  auto other = std::make_unique<Prediction>(frame_, profile());
  other->landings_ = landings_;
  other->render_ = render_;
  other->index_ = index_;
  return other;
}

void Prediction::forgetAllButRender() {
  index_.reset();
  surfaces_.clear();
}

void Prediction::land(const VertexKey& vertex, glm::ivec2 steps) {
  index();  // its margins are measured from where the vertices were predicted
  if (steps == glm::ivec2()) {
    landings_.erase(vertex);
  } else {
    landings_[vertex] = steps;
  }
  render_.reset();
  surfaces_.clear();
}

const Render& Prediction::render() const {
  if (!render_) render_ = std::make_shared<const Render>(rasterize(setup_));
  return *render_;
}

const TriangleIndex& Prediction::index() const {
  if (!index_) index_ = std::make_shared<const TriangleIndex>(setup_);
  return *index_;
}

std::shared_ptr<const Surface> Prediction::surface(std::uint32_t triangle) const {
  return surfaces_[triangle];
}

Fragment Prediction::fragmentAt(PixelXy pixel) const {
  const std::uint32_t owner = render().owners[indexOf(pixel, frame_->size)];
  return owner == kNoTriangle ? background() : surface(owner)->fragmentAt(pixel);
}

bool Prediction::agreesAt(PixelXy pixel, const Pixel& actual) const {
  const Pixel expected = render().image[indexOf(pixel, frame_->size)];
  return agrees(expected, leastBound(expected, frame_->readback), actual) ||
         fragmentAt(pixel).agreesWith(actual);
}

std::vector<Fragment> Prediction::fragmentsAt(PixelXy pixel) const {
  std::vector<Fragment> fragments = {background()};
  for (const std::uint32_t triangle : index().near(pixel)) {
    const auto candidate = surface(triangle);
    if (candidate->covers(pixel)) fragments.push_back(candidate->fragmentAt(pixel));
  }
  return fragments;
}

std::vector<Fragment> Prediction::contendersAt(PixelXy pixel) const {
  std::vector<Fragment> fragments = fragmentsAt(pixel);
  if (frame_->depthCompare == DepthCompare::Always) return {fragments.back()};
  const double limit = farthestWinningDepth(fragments);
  std::erase_if(fragments,
                [&](const Fragment& fragment) { return fragment.nearestDepth() > limit; });
  return fragments;
}

Cause Prediction::explain(PixelXy pixel, const Pixel& actual) const {
  std::vector<Fragment> fragments = fragmentsAt(pixel);
  const Fragment* winner = &fragments.front();
  for (const Fragment& fragment : fragments) {
    if (passesDepthTest(frame_->depthCompare, storedDepth(fragment.value.depth),
                        storedDepth(winner->value.depth)))
      winner = &fragment;
  }
  if (winner->agreesWith(actual)) return Cause::FloatPrecision;

  // Where the device says at what depth its winner lay, the others must be able to lie behind that.
  const Readback& judged = frame_->readback;
  const double given = judged.depth ? storedDepth(actual.depth) - judged.depthStep() : 0;
  const auto anyWinsAndAgrees = [&](const std::vector<Fragment>& candidates, double limit) {
    return std::ranges::any_of(candidates, [&](const Fragment& fragment) {
      return std::max(given, fragment.nearestDepth()) <= limit && fragment.agreesWith(actual);
    });
  };
  if (anyWinsAndAgrees(fragments, farthestWinningDepth(fragments))) return Cause::DepthTie;

  // Let each clipped triangle be any fan of its polygon, with that fan's coverage and planes.
  for (const std::uint32_t triangle : index().near(pixel)) {
    const auto dented = surface(triangle);
    if (dented->fansCovering(pixel).some && !dented->covers(pixel))
      fragments.push_back(dented->fragmentAt(pixel));
  }
  std::vector<Fragment> candidates = fragments;
  double limit = 1;
  for (const Fragment& fragment : std::span(fragments).subspan(1)) {
    const auto candidate = surface(fragment.triangle);
    double farthest = fragment.farthestDepth();
    for (const Fragment& other : candidate->fragmentsOfClippedPlanes(pixel)) {
      farthest = std::max(farthest, other.farthestDepth());
      candidates.push_back(other);
    }
    if (candidate->fansCovering(pixel).every) limit = std::min(limit, farthest);
  }
  return anyWinsAndAgrees(candidates, limit) ? Cause::Clipping : Cause::Unexplained;
}

}  // namespace rp
