#pragma once

#include <cstddef>
#include <functional>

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

  // Takes in the measurements of another part of the frame.
  void include(const ExactGate& part);
  Verdict verdict() const { return passIf(unexplained == 0); }
};

// The predicted pixel, with the device's own values wherever they are not judged.
Pixel expectedAt(const Prediction& prediction, std::size_t index, const Pixel& actual);

// Visits the index of each unexplained pixel on all threads, with that thread's own prediction.
void forEachUnexplained(const Prediction& prediction, const CauseMap& causes,
                        const std::function<void(const Prediction&, std::size_t)>& visit);

// One pixel's cause with every vertex where it was predicted.
Cause causeAt(const Prediction& prediction, PixelXy pixel, const Pixel& actual);

// Compares every pixel with the prediction. One that is beyond its bound needs a demonstrated
// cause.
ExactGate judgeExact(const Prediction& prediction, const Image& device);

// Whether that gate fails. A plain failure is found without judging every pixel.
bool exactFails(const Prediction& prediction, const Image& device);

}  // namespace rp
