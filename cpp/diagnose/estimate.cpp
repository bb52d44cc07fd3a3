#include "diagnose/estimate.hpp"

#include <unordered_map>

#include "base/random.hpp"
#include "judge/bands.hpp"

namespace rp::estimate {
namespace {

constexpr std::size_t kSamplePixels = 400;

// The median of what `measure` finds at the sampled pixels that show the predicted object.
template <class Measure>
std::optional<double> medianOf(const Evidence& evidence, Measure measure) {
  const Image& predicted = evidence.subject.prediction->render().image;
  std::vector<double> values;
  for (const PixelXy pixel : evidence.sample) {
    const std::size_t index = indexOf(pixel, predicted.size);
    const bool otherObject =
        evidence.judged().id && predicted[index].id != evidence.device[index].id;
    if (!predicted[index].isForeground() || otherObject) continue;
    const double value = measure(index, predicted[index], evidence.device[index]);
    if (std::isfinite(value)) values.push_back(value);
  }
  if (values.empty()) return std::nullopt;
  return median(values);
}

double brightness(const Pixel& pixel) {
  return double{pixel.color.r} + pixel.color.g + pixel.color.b;
}

// False where coverage and ids alone rule that out, which spares working out the bounds.
bool mayShowWhatIsBehind(const Prediction& prediction, PixelXy pixel, const Pixel& actual) {
  const BoundPass& pass = prediction.pass();
  const std::size_t index = indexOf(pixel, pass.size);
  const Render& render = prediction.render();
  const bool isNearest = pass.depthCompare != DepthCompare::Always && render.image[index].depth < 1;
  if (!isNearest || prediction.background().agreesWith(actual)) return true;
  return std::ranges::any_of(prediction.index().near(pixel), [&](std::uint32_t triangle) {
    return triangle != render.owners[index] &&
           (!pass.readback.id || static_cast<float>(pass.drawOf(triangle).id) == actual.id) &&
           prediction.primitive(triangle)->covers(pixel);
  });
}

}  // namespace

// At random, because a fixed stride falls in step with the rows.
std::vector<PixelXy> sampleOf(const std::vector<PixelXy>& pixels, std::size_t count) {
  if (pixels.size() <= count) return pixels;
  Random random(1);
  std::vector<PixelXy> sample;
  while (sample.size() < count)
    sample.push_back(pixels[random.below(static_cast<int>(pixels.size()))]);
  return sample;
}

double median(std::vector<double>& values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

Evidence::Evidence(const Subject& examined, const Image& image, const CauseMap& found)
    : subject(examined), device(image), causes(found) {
  for (std::size_t i = 0; i < causes.size(); ++i) {
    if (causes[i] == Cause::Unexplained) unexplained.push_back(pixelAt(i, device.size));
  }
  sample = sampleOf(unexplained, kSamplePixels);
}

std::optional<double> colorScale(const Evidence& evidence) {
  return medianOf(evidence, [](std::size_t, const Pixel& expected, const Pixel& actual) {
    return brightness(actual) / brightness(expected);
  });
}

std::optional<double> lightScale(const Evidence& evidence) {
  const Prediction& prediction = *evidence.subject.prediction;
  const auto unlit =
      evidence.subject.source->withFault(prediction.pass(), {FaultKind::ScaledLight, 0});
  if (!unlit) return std::nullopt;
  const Prediction ambientOnly(*unlit, prediction.profile());
  return medianOf(evidence, [&](std::size_t index, const Pixel& expected, const Pixel& actual) {
    const double ambient = brightness(ambientOnly.render().image[index]);
    return (brightness(actual) - ambient) / (brightness(expected) - ambient);
  });
}

std::vector<std::size_t> mostlyWrongDraws(const Evidence& evidence) {
  const BoundPass& pass = evidence.subject.prediction->pass();
  const auto& owners = evidence.subject.prediction->render().owners;
  std::unordered_map<float, std::size_t> drawOfId;
  for (std::size_t draw = 0; draw < pass.draws.size(); ++draw)
    drawOfId.emplace(static_cast<float>(pass.draws[draw].id), draw);

  // A draw's pixels are those predicted for it, and those that the device gives its id.
  std::vector<std::size_t> wrong(pass.draws.size());
  std::vector<std::size_t> right(pass.draws.size());
  for (std::size_t i = 0; i < owners.size(); ++i) {
    if (evidence.causes[i] == Cause::Undetermined) continue;
    const bool unexplained = evidence.causes[i] == Cause::Unexplained;
    if (owners[i] != kNoTriangle) ++(unexplained ? wrong : right)[pass.drawIndexOf(owners[i])];
    if (!unexplained || !evidence.judged().id) continue;
    if (const auto shown = drawOfId.find(evidence.device[i].id); shown != drawOfId.end())
      ++wrong[shown->second];
  }
  std::vector<std::size_t> draws;
  for (std::size_t draw = 0; draw < pass.draws.size(); ++draw) {
    if (wrong[draw] > right[draw]) draws.push_back(draw);
  }
  // A draw that is right somewhere is more likely hidden by the faulty one than faulty itself.
  std::ranges::stable_sort(draws, std::greater(), [&](std::size_t draw) {
    return std::pair(right[draw] == 0, wrong[draw]);
  });
  return draws;
}

std::vector<std::uint32_t> missingTriangles(const Evidence& evidence) {
  const Prediction& prediction = *evidence.subject.prediction;
  std::vector<bool> missing(prediction.pass().triangleCount());
  const Size size = evidence.device.size;
  forEachInBand(size, 0, size.height, [&](PixelXy pixel) {
    if (evidence.causes[indexOf(pixel, size)] != Cause::Unexplained ||
        !mayShowWhatIsBehind(prediction, pixel, evidence.at(pixel)))
      return;
    const std::vector<BoundedFragment> fragments = prediction.fragmentsAt(pixel);
    const BoundedFragment* shown = nearestAgreeing(fragments, evidence.at(pixel));
    if (shown == nullptr) return;
    for (const BoundedFragment& fragment : fragments) {
      if (fragment.hides(*shown)) missing[fragment.triangle] = true;
    }
  });

  // A triangle that is seen somewhere was drawn. Where another looks the same, that may be what is
  // seen.
  const auto& owners = prediction.render().owners;
  for (std::size_t i = 0; i < owners.size(); ++i) {
    const bool seen =
        evidence.causes[i] == Cause::Identical || evidence.causes[i] == Cause::FloatPrecision;
    if (!seen || owners[i] == kNoTriangle || !missing[owners[i]]) continue;
    const auto agree = [&](const BoundedFragment& fragment) {
      return fragment.agreesWith(evidence.device[i]);
    };
    if (std::ranges::count_if(prediction.fragmentsAt(pixelAt(i, evidence.device.size)), agree) ==
        1) {
      missing[owners[i]] = false;
    }
  }
  std::vector<std::uint32_t> triangles;
  for (std::uint32_t t = 0; t < missing.size(); ++t) {
    if (missing[t]) triangles.push_back(t);
  }
  return triangles;
}

}  // namespace rp::estimate
