#include "judge/declared.hpp"

#include <cmath>

namespace rp {

DeclaredGate judgeDeclared(const DisplayImage& reference, const DisplayImage& device,
                           const DisplayLimits& limits) {
  DeclaredGate gate;
  std::int64_t sum = 0;
  std::int64_t sumOfSquares = 0;
  for (std::size_t i = 0; i < reference.covered.size(); ++i) {
    int largest = 0;
    for (int channel = 0; channel < 3; ++channel) {
      const int difference =
          std::abs(reference.picture.pixels[i][channel] - device.picture.pixels[i][channel]);
      sum += difference;
      sumOfSquares += difference * difference;
      largest = std::max(largest, difference);
    }
    gate.maxChannelDifference = std::max(gate.maxChannelDifference, largest);
    if (largest > 0) ++gate.differingPixels;
    if (largest > 2) ++gate.pixelsOver2;
    if (reference.covered[i] != device.covered[i]) ++gate.coverageDifference;
  }

  const auto pixels = static_cast<double>(reference.covered.size());
  const double mse = static_cast<double>(sumOfSquares) / (3 * pixels);
  gate.mae = static_cast<double>(sum) / (3 * pixels);
  gate.psnr = mse == 0 ? kMaxPsnr : std::min(kMaxPsnr, 10 * std::log10(255 * 255 / mse));
  gate.coveragePerMille = 1000 * static_cast<double>(gate.coverageDifference) / pixels;
  gate.verdict = passIf(gate.mae <= limits.mae && gate.psnr >= limits.psnr &&
                        gate.coveragePerMille <= limits.coveragePerMille);
  return gate;
}

}  // namespace rp
