#pragma once

#include <cstddef>

#include "judge/prediction.hpp"

namespace rp {

struct ExactGate {
  CauseMap causes;
  Landings landings;  // the moved vertices that the causes rest on
  std::size_t unexplained = 0;
  std::size_t nonFinite = 0;
  // Measured before any pixel is excused, over the finite ones.
  std::size_t idMismatches = 0;
  double maxColorError = 0;
  double maxPositionError = 0;
  double maxDepthError = 0;

  Verdict verdict() const { return passIf(unexplained == 0); }
};

// One pixel's cause with every vertex where it was predicted.
Cause causeAt(const Prediction& prediction, PixelXy pixel, const Pixel& actual);

// Compares every pixel with the prediction. One that is beyond its bound needs a demonstrated
// cause.
ExactGate judgeExact(const Prediction& prediction, const Image& device);

// Whether that gate fails. It stops at the first pixel that settles the matter.
bool exactFails(const Prediction& prediction, const Image& device);

}  // namespace rp
