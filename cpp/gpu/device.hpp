#pragma once

#include <array>
#include <cstdint>
#include <glm/vec2.hpp>

#include "gpu/profile.hpp"
#include "gpu/texel_format.hpp"

namespace rp {

// What a derivative is when the shader asks for neither kind.
enum class Derivatives : std::uint8_t { Coarse, Fine, Either };
constexpr auto namesOf(Derivatives) {
  return nameList("coarse", "fine", "either");
}

// What `mediump` and `lowp` are computed in, at worst.
enum class MediumPrecision : std::uint8_t { Float32, Float16 };
constexpr auto namesOf(MediumPrecision) {
  return nameList("float32", "float16");
}

// The shape of a line with one sample a pixel. With more it is always a rectangle.
enum class LineShape : std::uint8_t { Rectangle, Parallelogram };
constexpr auto namesOf(LineShape) {
  return nameList("rectangle", "parallelogram");
}

// The specifications have a multisampled line cover its whole rectangle. Some devices round its
// bounding box inward, and may lose the samples in its first column and its first row of pixels.
enum class MultisampledLines : std::uint8_t { Whole, Trimmed };
constexpr auto namesOf(MultisampledLines) {
  return nameList("whole", "trimmed");
}

// EvenTaps averages bilinear taps along the footprint's longer side, as many as the footprint is
// times longer than wide. Open is any mean of the texels in and beside the footprint.
enum class Anisotropy : std::uint8_t { EvenTaps, Open };
constexpr auto namesOf(Anisotropy) {
  return nameList("even-taps", "open");
}

// How long a gradient is taken to be. The specifications allow anything up to the sum of its parts.
enum class GradientLength : std::uint8_t { Euclidean, Sum };
constexpr auto namesOf(GradientLength) {
  return nameList("euclidean", "sum");
}

// Whether blending works in float32, or rounds its operands and products to the target's format.
enum class BlendPrecision : std::uint8_t { Float32, Target };
constexpr auto namesOf(BlendPrecision) {
  return nameList("float32", "target");
}

// Where a sample's depth is taken. The specifications say at the sample. Some devices take it at
// the sample's mirror image across the pixel's middle column, which shows where surfaces meet.
enum class SampleDepths : std::uint8_t { AtSamples, MirroredInX };
constexpr auto namesOf(SampleDepths) {
  return nameList("at-samples", "mirrored-in-x");
}

inline constexpr int kMinSubTexelBits = 4;  // Vulkan's least
inline constexpr int kMaxSubTexelBits = 16;

// How finely one class of formats is filtered.
struct FilterPrecision {
  int subTexelBits = kMaxSubTexelBits;
  // Of the weight between two levels. Vulkan allows 1/16, and WebGPU's conformance suite 1/8.
  float levelWeightError = 0x1p-12F;
  // Of one interpolation, beyond float32's: at most a step of the format. It is absolute for
  // narrow formats, and relative to the largest texel for the rest.
  float lerpError = 0;
};

// How far the level of detail may be from log2 of the longer gradient.
struct LodError {
  float below = 0x1p-8F;
  float above = 0x1p-8F;
};
inline constexpr LodError kLargestLodError{0.5F + 0x1p-4F, 1 + 0x1p-4F};  // with 4 fraction bits

struct Sampling {
  FilterPrecision narrow;  // normalized, with at most 8 bits a channel, and not sRGB
  FilterPrecision wide;
  // Fraction bits of the coordinate in a nearest lookup of a normalized format: 16 to 23.
  int nearestCoordinateBits = 23;
  float srgbDecodeSteps = 0x1p-4F;  // at most 0.5, as in Direct3D
  LodError lod;
  LodError cubeLod;
  GradientLength cubeGradientLength = GradientLength::Euclidean;
  // What an implicit level of detail is worked out from.
  Derivatives lodDerivatives = Derivatives::Coarse;
  Derivatives cubeLodDerivatives = Derivatives::Coarse;
  Anisotropy anisotropy = Anisotropy::EvenTaps;
};

// Baselines name the canonical device that drew them. A change that alters any canonical image,
// here or in the arithmetic of replay, needs a new number, and a way to draw each earlier one.
inline constexpr int kCanonicalDeviceVersion = 1;

// Everything that replay needs to know of a GPU. The defaults are the canonical device, and a
// change to one of them changes the canonical image.
struct Device {
  DeviceProfile raster;
  Derivatives derivatives = Derivatives::Fine;
  MediumPrecision mediumPrecision = MediumPrecision::Float32;
  LineShape lineShape = LineShape::Rectangle;
  MultisampledLines multisampledLines = MultisampledLines::Whole;
  // Of four samples: eighths of a pixel from its corner in row 0 and column 0.
  std::array<glm::ivec2, 4> samplePositions{{{3, 1}, {7, 3}, {1, 5}, {5, 7}}};
  SampleDepths sampleDepths = SampleDepths::AtSamples;
  Sampling sampling;
  StoreRounding stores;
  BlendPrecision fixedPointBlend = BlendPrecision::Float32;
  BlendPrecision halfFloatBlend = BlendPrecision::Float32;
  // A fault, which no frame passes with. It is only tried to explain one that has failed.
  bool losesLinesFromBehindTheEye = false;

  // The image's rows are the API's own, so this has the same rule in both APIs.
  static constexpr Device canonical(Api api) {
    return {.raster = {.api = api,
                       .fillRule = api == Api::WebGpu ? FillRule::TopLeft : FillRule::BottomLeft}};
  }
};

}  // namespace rp
