#include "recorded/agreement.hpp"

#include <cmath>
#include <cstring>

#include "base/error.hpp"
#include "base/parallel.hpp"

namespace rp {
namespace {

// The widest range that still proves a value.
constexpr double kNarrowColor = 8.0 / 255;
constexpr double kNarrowDepth = 0x1p-12;
constexpr double kNarrowNumber = 0x1p-10;  // in a buffer, relative to 1 or to the number if larger

double narrowWidth(const FormatTraits& traits, int channel, float nominal) {
  if (traits.depth) return kNarrowDepth;
  if (traits.encoding != Encoding::Float)
    return std::max(kNarrowColor, 1.01 / ((1 << traits.bits[channel]) - 1)) + 1e-6;
  // Floats mostly hold linear light, of which a display shows dark differences the most.
  const double size = std::isfinite(nominal) ? std::abs(nominal) : 0;
  return kNarrowColor * std::max({size, std::min(2 * std::sqrt(size), 1.0), 1 / 12.92});
}

// The nominal value is one that a conforming device may give, so a value near it is right whatever
// else the range would have accepted.
Cause causeOfValue(Kind kind, Word device, Word nominal, WordRange range, double narrow) {
  const float value = asFloat(device);
  const float predicted = asFloat(nominal);
  const bool real = kind == Kind::Float;
  if (device == nominal ||
      (real && (value == predicted || (std::isnan(value) && std::isnan(predicted)))))
    return Cause::Identical;
  if (!range.holds(kind, device)) return Cause::Unexplained;
  const bool proven = real && (double{range.floats().high} - range.floats().low <= narrow ||
                               std::abs(double{value} - predicted) <= narrow / 2);
  return proven || range.isPoint() ? Cause::FloatPrecision : Cause::Undetermined;
}

}  // namespace

CauseCounts CauseCounts::of(const CauseMap& causes) {
  return {static_cast<std::size_t>(std::ranges::count(causes, Cause::Unexplained)),
          static_cast<std::size_t>(std::ranges::count(causes, Cause::Undetermined))};
}

ObservedLayer::ObservedLayer(const cmd::ObserveImage& observed, const Replays& replays)
    : observed_(&observed),
      nominal_(&replays.nominal->image(observed.image)),
      ranged_(&replays.ranged->image(observed.image)),
      format_(withoutSrgb(nominal_->image->format)),
      firstByte_(observed.texels.size() * observed.layer) {
  const cmd::Image& image = *nominal_->image;
  if (image.samples != 1 || observed.layer < 0 || observed.layer >= image.size.z ||
      observed.texels.size() != nominal_->low.size() / image.size.z)
    throw InputError("what the device drew does not fit the image " + inQuotes(image.label));
}

TexelAccounts ObservedLayer::at(std::size_t pixel) const {
  const std::size_t offset = pixel * traitsOf(format_).bytes;
  const std::size_t place = firstByte_ + offset;
  return {decodeTexel(format_, &observed_->texels[offset]),
          decodeTexel(format_, &nominal_->low[place]),
          decodeTexelRange(format_, &ranged_->low[place], ranged_->highBytes() + place)};
}

bool ObservedLayer::hasAllChannels() const {
  const unsigned present = (1U << traitsOf(format_).channels) - 1;
  return (observed_->channels & present) == present;
}

Texel ObservedLayer::deviceAt(std::size_t pixel) const {
  return decodeTexel(format_, &observed_->texels[pixel * traitsOf(format_).bytes]);
}

std::vector<std::uint8_t> ObservedLayer::differing() const {
  std::vector<std::uint8_t> pixels(static_cast<std::size_t>(size().x) * size().y, 1);
  if (!hasAllChannels()) return pixels;
  const std::byte* device = observed_->texels.data();
  const std::byte* nominal = &nominal_->low[firstByte_];
  // A comparison of unknown length is a call.
  const auto compare = [&](auto bytes) {
    for (std::size_t i = 0; i < pixels.size(); ++i)
      pixels[i] = std::memcmp(device + i * bytes, nominal + i * bytes, bytes) != 0 ? 1 : 0;
  };
  const std::size_t bytes = traitsOf(format_).bytes;
  if (bytes == 4) {
    compare(std::integral_constant<std::size_t, 4>());
  } else if (bytes == 8) {
    compare(std::integral_constant<std::size_t, 8>());
  } else {
    compare(bytes);
  }
  return pixels;
}

Cause ObservedLayer::causeOf(const TexelAccounts& texel) const {
  const FormatTraits& traits = traitsOf(format_);
  Cause worst = Cause::Identical;
  for (int c = 0; c < traits.channels; ++c) {
    if ((observed_->channels >> c & 1) == 0 || texel.device[c] == texel.nominal[c]) continue;
    const double narrow =
        traits.kind() == Kind::Float ? narrowWidth(traits, c, asFloat(texel.nominal[c])) : 0;
    worst = std::max(worst, causeOfValue(traits.kind(), texel.device[c], texel.nominal[c],
                                         texel.range[c], narrow));
  }
  return worst;
}

CauseMap ObservedLayer::causes() const {
  const std::vector<std::uint8_t> differs = differing();
  CauseMap causes(differs.size());
  parallelRuns(causes.size(), kPixelsPerTask, [&](std::size_t first, std::size_t end) {
    for (std::size_t pixel = first; pixel < end; ++pixel)
      causes[pixel] = differs[pixel] == 0 ? Cause::Identical : causeOf(at(pixel));
  });
  return causes;
}

void ObservedLayer::adopt(const CauseMap& causes) const {
  const FormatTraits& traits = traitsOf(format_);
  const bool whole = hasAllChannels();
  for (std::size_t pixel = 0; pixel < causes.size(); ++pixel) {
    if (causes[pixel] == Cause::Undetermined) continue;
    const auto from = causes.begin() + static_cast<std::ptrdiff_t>(pixel);
    const std::size_t count = whole ? std::find(from, causes.end(), Cause::Undetermined) - from : 1;
    const std::size_t place = firstByte_ + pixel * traits.bytes;
    const std::byte* device = &observed_->texels[pixel * traits.bytes];
    for (cmd::Bytes* bytes : {&nominal_->low, &ranged_->low, &ranged_->high}) {
      if (bytes->empty()) continue;
      std::byte* own = &(*bytes)[place];
      if (whole) {
        std::memcpy(own, device, count * traits.bytes);
        continue;
      }
      Texel texel = decodeTexel(format_, own);
      for (int c = 0; c < 4; ++c) {
        if ((observed_->channels >> c & 1) != 0) texel[c] = decodeTexel(format_, device)[c];
      }
      encodeTexel(format_, texel, own);
    }
    pixel += count - 1;
  }
  if (ranged_->high == ranged_->low) ranged_->high = {};
}

CauseMap judgeBuffer(const cmd::ObserveBuffer& observed, const Replays& replays) {
  const cmd::BufferSlice slice{observed.buffer, observed.offset, observed.bytes.size()};
  BufferMemory& nominal = replays.nominal->buffer(slice);
  BufferMemory& ranged = replays.ranged->buffer(slice);
  if (slice.offset % 4 != 0 || slice.size % 4 != 0)
    throw InputError("a buffer was read back in parts of words");

  CauseMap causes(slice.size / 4);
  for (std::size_t i = 0; i < causes.size(); ++i) {
    const std::size_t word = slice.offset / 4 + i;
    Word device = 0;
    std::memcpy(&device, &observed.bytes[4 * i], 4);
    const Word predicted = nominal.rangeAt(word, Kind::Integer).low;
    // An exact word has no kind. The two zeros of a float count as one value.
    const auto spread = ranged.isExact() ? BufferMemory::Spread::Exact : ranged.spreads[word];
    const bool real =
        spread == BufferMemory::Spread::Float || (device | predicted) == wordOf(-0.0F);
    const Kind kind = real ? Kind::Float : Kind::Integer;
    const double narrow = kNarrowNumber * std::fmax(std::abs(asFloat(predicted)), 1.0F);
    // A word that may hold anything need not be a float, and all small integers are near as floats.
    const WordRange range = ranged.rangeAt(word, kind);
    const bool mayBeNear = std::isfinite(narrow) && !(real && range.floats().isAny());
    causes[i] = causeOfValue(kind, device, predicted, range, mayBeNear ? narrow : 0);
    if (causes[i] == Cause::Undetermined) continue;
    for (BufferMemory* memory : {&nominal, &ranged})
      memory->setRange(word, Kind::Integer, {device, device});
  }
  return causes;
}

}  // namespace rp
