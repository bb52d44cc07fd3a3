#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "diagnose/fault.hpp"
#include "judge/prediction.hpp"
#include "scene/scene.hpp"

namespace rp {

// What is being verified: a scene at a tick, and what the device should draw for it.
struct Subject {
  std::shared_ptr<const Scene> scene;
  int tick = 0;
  std::shared_ptr<const Prediction> prediction;
};

// What a renderer with one fault would draw, worked out by the reference alone.
class Simulation {
 public:
  Simulation(const Subject& subject, Fault fault);
  // For a fault that amounts to drawing another frame.
  Simulation(const Subject& subject, Frame frame);

  Fragment fragmentAt(PixelXy pixel) const;
  // As fragmentAt(pixel).agreesWith(actual), or a depth tie.
  bool allows(PixelXy pixel, const Pixel& actual) const;

  // Whether some pixel is certain to differ from the prediction: by its id, or by more than the
  // bounds of both. It asks nothing of the judge, whose exam the controls are.
  bool shows() const;

 private:
  Fragment recolor(Fragment fragment) const;

  std::shared_ptr<const Prediction> correct_;
  std::shared_ptr<const Prediction> drawn_;
  std::function<std::optional<PixelXy>(PixelXy)> source_;  // nothing where padding is read instead
  std::function<void(Fragment&)> recolor_;
};

// `frame` with every sample taken `offsetPx` to the left of and above its place.
Frame shifted(Frame frame, glm::dvec2 offsetPx);
// `frame` mirrored by its projection, which also turns fronts into backs.
Frame upsideDown(Frame frame);

}  // namespace rp
