#pragma once

#include "features/feature_frame.hpp"
#include "verify/verification.hpp"

// A scene with features is drawn twice, and has one verdict. These join its two judged frames.
namespace rp {

// The run of `writeRun`, with the keys of the features and the verdict of both frames.
std::string writeRunWithFeatures(const Verification& geometry, const FeatureFrame& frame);

// The worse of each pixel's two causes, over the dimmed prediction.
Picture paintCauses(const Verification& geometry, const FeatureFrame& frame);

// As JSON: the frame's cause and its two values at a pixel.
std::string inspectPixel(const FeatureFrame& frame, PixelXy pixel);

// Unexplained pixels, with the largest difference first.
std::vector<PixelXy> worstPixels(const FeatureFrame& frame, std::size_t count);

}  // namespace rp
