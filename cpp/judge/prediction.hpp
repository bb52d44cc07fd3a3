#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "judge/cause.hpp"
#include "judge/surface.hpp"
#include "judge/triangle_index.hpp"

namespace rp {

// What a device with one profile must draw for one frame, as a whole image or pixel by pixel.
// Whatever is costly is worked out when it is first asked for, so each thread needs its own.
class Prediction {
 public:
  Prediction(std::shared_ptr<const Frame> frame, const DeviceProfile& profile);
  Prediction(Frame frame, const DeviceProfile& profile);
  Prediction(const Prediction&) = delete;
  Prediction& operator=(const Prediction&) = delete;
  ~Prediction() = default;

  // The same frame under a profile with the same grid or a finer one, and with no vertex moved.
  std::unique_ptr<Prediction> variant(const DeviceProfile& profile) const;

  // The same prediction, for another thread. It shares the image and the index, which must have
  // been asked for already if they are wanted.
  std::unique_ptr<Prediction> twin() const;
  // For benchmarks.
  void forgetAllButRender();

  const Frame& frame() const { return *frame_; }
  const DeviceProfile& profile() const { return setup_.profile(); }
  const Setup& setup() const { return setup_; }

  const Landings& landings() const { return landings_; }
  // Moves a vertex by whole steps from its predicted grid point; by (0, 0) puts it back.
  void land(const VertexKey& vertex, glm::ivec2 steps);

  const Render& render() const;
  Fragment background() const { return {.bound = {.judged = frame_->readback}}; }
  // The rendered pixel with its bound.
  Fragment fragmentAt(PixelXy pixel) const;
  bool agreesAt(PixelXy pixel, const Pixel& actual) const;

  const TriangleIndex& index() const;
  std::shared_ptr<const Surface> surface(std::uint32_t triangle) const;
  // The background and then, in draw order, the fragments of all triangles that cover the pixel.
  std::vector<Fragment> fragmentsAt(PixelXy pixel) const;
  // Those of them that can win the depth test when depths are off by no more than their bounds.
  std::vector<Fragment> contendersAt(PixelXy pixel) const;

  // Why a device may have `actual` at this pixel with its vertices where they are now:
  // FloatPrecision, DepthTie, Clipping, or else Unexplained.
  Cause explain(PixelXy pixel, const Pixel& actual) const;

 private:
  std::shared_ptr<const Frame> frame_;
  Landings landings_;
  Setup setup_;
  mutable std::shared_ptr<const Render> render_;
  mutable std::shared_ptr<const TriangleIndex> index_;
  mutable SurfaceCache surfaces_;
};

}  // namespace rp
