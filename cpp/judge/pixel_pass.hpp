#pragma once

#include "judge/exact.hpp"

namespace rp {

// The exact gate with every vertex where the prediction has it: causeAt for each pixel, and the
// gate's measurements. It does so on all threads, and settles most pixels by a QuickBound.
ExactGate judgeEachPixel(const Prediction& prediction, const Image& device);

}  // namespace rp
