#pragma once

#include "judge/prediction.hpp"

namespace rp {

// Why the device differs from the ray tracer's ideal image, at each pixel. `fromPrediction` holds
// the exact gate's causes. A pixel that is explained there and unexplained here is one on which the
// two references disagree.
CauseMap idealCauses(const Prediction& prediction, const Render& ideal, const Image& device,
                     const CauseMap& fromPrediction);

}  // namespace rp
