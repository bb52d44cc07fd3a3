#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "diagnose/source.hpp"

namespace rp {

// What a renderer with one fault would draw, worked out by the reference alone.
class Simulation {
 public:
  Simulation(const Subject& subject, Fault fault);
  // For a fault that amounts to drawing another pass.
  Simulation(const Subject& subject, const BoundPass& pass);

  // Rows that were padded to a multiple of this many pixels, read as packed.
  static Simulation ofPadding(const Subject& subject, int alignmentPx);
  // Each form of a fault that has no amount to estimate.
  static void forEachForm(const Subject& subject, FaultKind kind,
                          const std::function<void(const Simulation&)>& visit);

  BoundedFragment fragmentAt(PixelXy pixel) const { return fragmentAt(pixel, winnerAt(pixel)); }
  // The triangle that wins each of a few pixels, found without drawing the whole frame.
  std::vector<std::uint32_t> winnersAt(std::span<const PixelXy> pixels) const;
  BoundedFragment fragmentAt(PixelXy pixel, std::uint32_t winner) const;
  Image image() const;
  // Whether the triangle that wins the pixel can give `actual`, however it was clipped.
  bool gives(PixelXy pixel, const Pixel& actual) const {
    return gives(pixel, fragmentAt(pixel), actual);
  }
  bool gives(PixelXy pixel, const BoundedFragment& winner, const Pixel& actual) const;
  // As `gives`, but a triangle that ties with the winner in depth may give `actual` too.
  bool allows(PixelXy pixel, const Pixel& actual) const;

  // A pixel at which another object has taken the very same depth, where a device may show either.
  enum class Swaps : std::uint8_t { Count, Ignored };
  // Whether some pixel differs from the prediction: by its id, or by more than the narrow parts of
  // both bounds. Controls test the judge, so this must not call it.
  bool shows(Swaps swaps = Swaps::Count) const;

 private:
  explicit Simulation(const Subject& subject) : correct_(subject.prediction), drawn_(correct_) {}
  std::uint32_t winnerAt(PixelXy pixel) const;
  BoundedFragment recolor(BoundedFragment fragment) const;

  std::shared_ptr<const Prediction> correct_;
  std::shared_ptr<const Prediction> drawn_;
  std::function<std::optional<PixelXy>(PixelXy)> source_;  // nothing where padding is read instead
  std::function<void(BoundedFragment&)> recolor_;
};

// `pass` with every sample taken `offsetPx` to the left of and above its place.
BoundPass shifted(const BoundPass& pass, glm::dvec2 offsetPx);
// `pass` mirrored by its projection, which also turns fronts into backs.
BoundPass upsideDown(const BoundPass& pass);

}  // namespace rp
