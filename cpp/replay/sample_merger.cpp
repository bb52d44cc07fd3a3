#include "replay/sample_merger.hpp"

#include <cstring>

#include "base/error.hpp"
#include "numeric/lanes.hpp"
#include "replay/blend.hpp"
#include "texture/addressing.hpp"
#include "texture/level_range.hpp"

namespace rp {
namespace {

using cmd::Compare;
using cmd::StencilOp;

// One layer of an image that is drawn to.
struct Attachment {
  ImageMemory* image = nullptr;
  TexelFormat format{};
  const FormatTraits* traits = nullptr;
  int layer = 0;

  std::size_t indexOf(glm::ivec2 pixel) const { return image->texelIndex(pixel.x, pixel.y, layer); }
  std::byte* low(std::size_t index) const { return &image->low[index * traits->bytes]; }
  std::byte* high(std::size_t index) const { return &image->high[index * traits->bytes]; }

  // Whether two samples hold the same.
  bool areAlike(std::size_t a, std::size_t b) const {
    const auto same = [&](const std::byte* first, const std::byte* second) {
      if (traits->bytes == 4) return simd::load<Word>(first) == simd::load<Word>(second);
      return std::memcmp(first, second, traits->bytes) == 0;
    };
    return same(low(a), low(b)) && (image->isExact() || same(high(a), high(b)));
  }
};

bool hasSample(SampleMask mask, int sample) {
  return ((mask >> sample) & 1) != 0;
}

// Depths are compared as they are stored: 16-bit ones by their codes.
struct DepthAttachment : Attachment {
  Compare compare = Compare::Always;
  bool writes = false;
  StoreRounding rounding;

  bool hasCodes() const { return format == TexelFormat::Depth16Unorm; }

  float load(const std::byte* bytes) const {
    return hasCodes() ? static_cast<float>(simd::load<std::uint16_t>(bytes))
                      : simd::load<float>(bytes);
  }
  void store(std::byte* bytes, float depth) const {
    if (hasCodes()) {
      simd::store(bytes, static_cast<std::uint16_t>(depth));
    } else {
      simd::store(bytes, depth);
    }
  }
  FloatRange rangeAt(std::size_t index) const { return {load(low(index)), load(high(index))}; }

  float asStored(float depth) const {
    depth = depth > 0 ? std::min(depth, 1.0F) : 0;
    return hasCodes() ? static_cast<float>(wholeBelow(depth * 65535.0 + 0.5)) : depth;
  }
  FloatRange asStored(FloatRange depth) const {
    depth = {std::clamp(depth.low, 0.0F, 1.0F), std::clamp(depth.high, 0.0F, 1.0F)};
    if (!hasCodes()) return depth;
    return {static_cast<float>(-wholeBelow(rounding.unormSteps - depth.low * 65535.0)),
            static_cast<float>(wholeBelow(depth.high * 65535.0 + rounding.unormSteps))};
  }

  unsigned orders(float incoming, std::size_t index) const {
    return orderOf(incoming, load(low(index)));
  }
  unsigned orders(FloatRange incoming, std::size_t index) const {
    return ordersOf(incoming, rangeAt(index), format == TexelFormat::Depth24 ? kDepth24Error : 0);
  }

  // For a fragment that may pass. `arrives` is whether nothing but this test can stop it.
  void write(std::size_t index, FloatRange incoming, bool arrives, bool passes) const {
    const FloatRange stored = rangeAt(index);
    FloatRange result = hull(stored, incoming);
    if (arrives && passes) {
      result = incoming;
    } else if (compare == Compare::Less || compare == Compare::LessEqual) {
      result.high = arrives ? std::min(stored.high, incoming.high) : stored.high;
    } else if (compare == Compare::Greater || compare == Compare::GreaterEqual) {
      result.low = arrives ? std::max(stored.low, incoming.low) : stored.low;
    } else if (compare == Compare::Equal) {
      result = stored;
    }
    store(low(index), result.low);
    store(high(index), result.high);
  }
};

bool passesStencil(const cmd::StencilFace& face, int stored) {
  return mayPass(face.compare, orderOf(face.reference & face.readMask, stored & face.readMask));
}

int afterStencilOp(const cmd::StencilFace& face, StencilOp op, int stored) {
  int value = stored;
  switch (op) {
    case StencilOp::Keep: break;
    case StencilOp::Zero: value = 0; break;
    case StencilOp::Replace: value = face.reference; break;
    case StencilOp::Invert: value = ~stored; break;
    case StencilOp::IncrementClamp: value = std::min(stored + 1, 255); break;
    case StencilOp::DecrementClamp: value = std::max(stored - 1, 0); break;
    case StencilOp::IncrementWrap: value = stored + 1; break;
    case StencilOp::DecrementWrap: value = stored - 1; break;
  }
  return (value & face.writeMask) | (stored & ~face.writeMask);
}

// What a test may do.
struct Outcomes {
  bool mayPass = true;
  bool mayFail = false;
};

struct StencilAttachment : Attachment {
  cmd::StencilFace front;
  cmd::StencilFace back;

  bool writesOnFailure() const {
    const auto writes = [](const cmd::StencilFace& face) {
      return face.writeMask != 0 &&
             (face.fail != StencilOp::Keep || face.depthFail != StencilOp::Keep);
    };
    return writes(front) || writes(back);
  }
  bool writesOnPass() const {
    return (front.writeMask != 0 && front.pass != StencilOp::Keep) ||
           (back.writeMask != 0 && back.pass != StencilOp::Keep);
  }

  // Visits each face and stored value that the fragment may meet.
  template <class Visit>
  void forEachCase(const FragmentRange& fragment, std::size_t index, Visit visit) const {
    for (int value = int(*low(index)); value <= int(*high(index)); ++value) {
      if (fragment.mayFaceFront) visit(front, value);
      if (fragment.mayFaceBack) visit(back, value);
    }
  }

  bool mayLetThrough(const Fragment& fragment, std::size_t index) const {
    return passesStencil(fragment.frontFacing ? front : back, int(*low(index)));
  }
  bool mayLetThrough(const FragmentRange& fragment, std::size_t index) const {
    bool passes = false;
    forEachCase(fragment, index, [&](const cmd::StencilFace& face, int value) {
      passes = passes || passesStencil(face, value);
    });
    return passes;
  }

  bool testAndUpdate(const Fragment& fragment, std::size_t index, bool passesDepth) const {
    const cmd::StencilFace& face = fragment.frontFacing ? front : back;
    const auto stored = int(*low(index));
    const bool passes = passesStencil(face, stored);
    const StencilOp op = passes ? (passesDepth ? face.pass : face.depthFail) : face.fail;
    *low(index) = std::byte(afterStencilOp(face, op, stored));
    return passes;
  }
  Outcomes testAndUpdate(const FragmentRange& fragment, std::size_t index, Outcomes depth,
                         bool surelyCovered) const {
    Outcomes stencil{false, false};
    IntRange after =
        surelyCovered ? IntRange{255, 0} : IntRange{int(*low(index)), int(*high(index))};
    forEachCase(fragment, index, [&](const cmd::StencilFace& face, int stored) {
      const auto include = [&](StencilOp op) {
        const int value = afterStencilOp(face, op, stored);
        after = {std::min(after.low, value), std::max(after.high, value)};
      };
      const bool passes = passesStencil(face, stored);
      (passes ? stencil.mayPass : stencil.mayFail) = true;
      if (!passes) include(face.fail);
      if (passes && depth.mayPass) include(face.pass);
      if (passes && depth.mayFail) include(face.depthFail);
    });
    if (after.low > after.high) return stencil;
    *low(index) = std::byte(after.low);
    *high(index) = std::byte(after.high);
    return stencil;
  }
};

// A sample that holds what the one before it held gets the same result, which is not worked out
// again.
struct ColorAttachment : Attachment {
  std::size_t output = 0;  // index into a fragment's colours
  TexelWriter write;
  std::optional<Blender> blender;
  bool quick = false;

  // The samples whose result must be worked out, if `fresh` ones must in any case.
  SampleMask unlikeTheLast(std::size_t first, SampleMask samples, SampleMask fresh) const {
    for (int sample = 1; sample < image->image->samples; ++sample) {
      if (!hasSample(samples, sample) || hasSample(fresh, sample)) continue;
      if (!hasSample(samples, sample - 1) || !areAlike(first + sample - 1, first + sample))
        fresh |= 1 << sample;
    }
    return fresh | 1;
  }

  void merge(glm::ivec2 pixel, SampleMask samples, const Texel& color, const Device& device) const {
    const std::size_t first = indexOf(pixel);
    const SampleMask fresh = blender ? unlikeTheLast(first, samples, 0) : 0;
    TexelBytes bytes;
    const auto encode = [&](const Texel& texel) {
      if (quick) return encodeColor(format, colorOf(texel), bytes.data(), device.stores.floats);
      encodeTexel(format, texel, bytes.data(), device.stores.floats);
    };
    if (!blender) encode(color);
    for (int sample = 0; (samples >> sample) != 0; ++sample) {
      if (!hasSample(samples, sample)) continue;
      if (hasSample(fresh, sample)) {
        const Color blended = (*blender)(colorOf(color), decodeColor(format, low(first + sample)));
        encode(texelOf(blended));
      }
      write(image->low, first + sample, bytes.data());
    }
  }

  void overwrite(std::span<const PixelSamples> places, const std::array<const Word*, 4>& channels,
                 const Device& device) const {
    const bool isBgra = format == TexelFormat::Bgra8Unorm;
    if (!write.writesAll() || (format != TexelFormat::Rgba8Unorm && !isBgra)) {
      for (std::size_t i = 0; i < places.size(); ++i)
        merge(places[i].pixel, places[i].samples,
              {channels[0][i], channels[1][i], channels[2][i], channels[3][i]}, device);
      return;
    }
    std::array<Word, simd::kLanes> texels{};
    for (std::size_t i = 0; i < places.size(); ++i) {
      const auto codes = [&](int c) { return unorm8CodesOf(simd::load<Color>(channels[c] + i)); };
      if (i % simd::kLanes == 0)
        simd::store(texels.data(), codes(isBgra ? 2 : 0) | codes(1) << 8 |
                                       codes(isBgra ? 0 : 2) << 16 | codes(3) << 24);
      if (places[i].samples == 0) continue;  // a helper, which may lie outside the image
      const Word texel = texels[i % simd::kLanes];
      std::byte* first = &image->low[sizeof texel * indexOf(places[i].pixel)];
      if (places[i].samples == 15) {
        simd::store(first, simd::splat<simd::I32x4>(asInt(texel)));
      } else {
        forEachLane(places[i].samples,
                    [&](int sample) { simd::store(first + sizeof texel * sample, texel); });
      }
    }
  }

  void merge(glm::ivec2 pixel, SampleMask samples, SampleMask surely, const TexelRange& color,
             const Device& device) const {
    const std::size_t first = indexOf(pixel);
    const bool readsTarget = blender || surely != samples;
    const SampleMask fresh =
        readsTarget ? unlikeTheLast(first, samples, surely ^ (surely << 1)) : 0;
    TexelBytes least;
    TexelBytes most;
    if (!readsTarget) encodeTexelRange(format, color, least.data(), most.data(), device.stores);
    for (int sample = 0; (samples >> sample) != 0; ++sample) {
      if (!hasSample(samples, sample)) continue;
      const std::size_t index = first + sample;
      if (hasSample(fresh, sample)) {
        TexelRange result = color;
        if (blender) {
          const RangeReader read(*image, format, *traits, device.sampling);
          result = (*blender)(ColorRange::of(color), read(index)).words();
        }
        if (!hasSample(surely, sample))
          result = hull(traits->kind(), result, decodeTexelRange(format, low(index), high(index)));
        encodeTexelRange(format, result, least.data(), most.data(), device.stores);
      }
      write(image->low, index, least.data());
      write(image->high, index, most.data());
    }
  }
};

}  // namespace

struct SampleMerger::Targets {
  Device device;
  glm::ivec2 size{0};
  int samples = 0;
  std::vector<ColorAttachment> colors;
  std::optional<DepthAttachment> depth;
  std::optional<StencilAttachment> stencil;
  // Whether failing that test changes nothing, and no fragment of the draw can make it pass.
  bool depthHides = false;
  bool stencilHides = false;
  bool testsQuickly = false;  // there is only a depth test, of floats

  // The quick twin of `test`, for all of a pixel's samples at once.
  SampleMask passingDepth(const Fragment& fragment, bool mayWrite) const {
    return passingDepth(depth->low(depth->indexOf(fragment.pixel)), fragment.covered,
                        std::bit_cast<simd::F32x4>(fragment.depths), mayWrite);
  }
  [[gnu::always_inline]] SampleMask passingDepth(std::byte* place, SampleMask covered,
                                                 simd::F32x4 given, bool mayWrite) const {
    using simd::F32x4;
    const F32x4 incoming = given > 0 ? simd::atMost(given, 1.0F) : F32x4{};
    const F32x4 stored = samples == 1 ? F32x4{simd::load<float>(place)} : simd::load<F32x4>(place);
    const simd::I32x4 order = 4 - ((incoming < stored) & 3) - ((incoming == stored) & 2);
    const simd::I32x4 passes = ((order & static_cast<int>(depth->compare)) != 0) &
                               quadOfBits(covered & firstLanes(samples));
    if (mayWrite && depth->writes) {
      const F32x4 kept = passes ? incoming : stored;
      samples == 1 ? simd::store(place, kept[0]) : simd::store(place, kept);
    }
    return static_cast<SampleMask>(bitsOfQuad(passes));
  }

  Attachment attach(const cmd::Surface& surface, Memory& memory, bool suits) {
    ImageMemory& image = memory.image(surface);
    const glm::ivec2 imageSize(image.image->size);
    if (!suits || (samples != 0 && samples != image.image->samples))
      throw InputError("a draw cannot have " + inQuotes(image.image->label) + " as that target");
    size = samples == 0 ? imageSize : glm::min(size, imageSize);
    samples = image.image->samples;
    if (memory.domain() == Domain::Ranged) image.allowRanges();
    return {&image, surface.format, &traitsOf(surface.format), surface.layer};
  }

  template <class AnyFragment>
  bool hides(const AnyFragment& fragment) const {
    if (!depthHides && !stencilHides) return fragment.covered == 0;
    for (int sample = 0; sample < samples; ++sample) {
      if (!hasSample(fragment.covered, sample)) continue;
      if (depthHides &&
          !mayPass(depth->compare, depth->orders(depth->asStored(fragment.depths[sample]),
                                                 depth->indexOf(fragment.pixel) + sample)))
        continue;
      if (!stencilHides ||
          stencil->mayLetThrough(fragment, stencil->indexOf(fragment.pixel) + sample))
        return false;
    }
    return true;
  }

  bool test(const Fragment& fragment, int sample) const {
    const std::size_t index = depth ? depth->indexOf(fragment.pixel) + sample : 0;
    const float incoming = depth ? depth->asStored(fragment.depths[sample]) : 0;
    const bool passes = !depth || mayPass(depth->compare, depth->orders(incoming, index));
    if (stencil &&
        !stencil->testAndUpdate(fragment, stencil->indexOf(fragment.pixel) + sample, passes))
      return false;
    if (passes && depth && depth->writes) depth->store(depth->low(index), incoming);
    return passes;
  }

  Outcomes test(const FragmentRange& fragment, int sample) const {
    const bool surelyCovered = hasSample(fragment.surelyCovered, sample);
    const std::size_t index = depth ? depth->indexOf(fragment.pixel) + sample : 0;
    const FloatRange incoming = depth ? depth->asStored(fragment.depths[sample]) : FloatRange{};
    Outcomes byDepth;
    if (depth) {
      const unsigned orders = depth->orders(incoming, index);
      byDepth = {mayPass(depth->compare, orders), mayFail(depth->compare, orders)};
    }
    Outcomes byStencil;
    if (stencil) {
      byStencil = stencil->testAndUpdate(fragment, stencil->indexOf(fragment.pixel) + sample,
                                         byDepth, surelyCovered);
    }
    const bool passes = byDepth.mayPass && byStencil.mayPass;
    const bool arrives = surelyCovered && !byStencil.mayFail;
    if (passes && depth && depth->writes) depth->write(index, incoming, arrives, !byDepth.mayFail);
    return {passes, !arrives || byDepth.mayFail};
  }
};

SampleMerger::SampleMerger(const cmd::Draw& draw, Memory& memory, const Device& device)
    : targets_(std::make_unique<Targets>()) {
  Targets& all = *targets_;
  all.device = device;
  for (std::size_t i = 0; i < draw.colors.size(); ++i) {
    const cmd::ColorTarget& target = draw.colors[i];
    const TexelFormat format = target.surface.format;
    const bool isColor = !traitsOf(format).depth && format != TexelFormat::Stencil8;
    ColorAttachment color{all.attach(target.surface, memory, isColor), i,
                          TexelWriter(format, target.writeMask)};
    color.quick = memory.isQuick() && color.traits->kind() == Kind::Float;
    if (target.blend && color.traits->kind() == Kind::Float)
      color.blender.emplace(*target.blend, format, device);
    if ((target.writeMask & cmd::kAllChannels) != 0) all.colors.push_back(color);
  }
  if (const auto& depth = draw.depth) {
    all.depth = {all.attach(depth->surface, memory, traitsOf(depth->surface.format).depth),
                 depth->compare, depth->write, device.stores};
    all.depthHides =
        depth->compare != Compare::Always && !(depth->compare == Compare::NotEqual && depth->write);
  }
  if (const auto& stencil = draw.stencil) {
    const bool isStencil = stencil->surface.format == TexelFormat::Stencil8;
    all.stencil = {all.attach(stencil->surface, memory, isStencil), stencil->front, stencil->back};
    all.depthHides = all.depthHides && !all.stencil->writesOnFailure();
    all.stencilHides = !all.stencil->writesOnFailure() && !all.stencil->writesOnPass();
  }
  all.testsQuickly = memory.isQuick() && all.depth && !all.depth->hasCodes() && !all.stencil;
}

SampleMerger::~SampleMerger() = default;

glm::ivec2 SampleMerger::size() const {
  return targets_->size;
}

int SampleMerger::samples() const {
  return std::max(targets_->samples, 1);
}

bool SampleMerger::isHidden(const Fragment& fragment) const {
  if (targets_->testsQuickly && targets_->depthHides)
    return targets_->passingDepth(fragment, false) == 0;
  return targets_->hides(fragment);
}

bool SampleMerger::isHidden(const FragmentRange& fragment) const {
  return targets_->hides(fragment);
}

SampleMask SampleMerger::merge(const Fragment& fragment) const {
  const Targets& all = *targets_;
  SampleMask passed = all.testsQuickly ? all.passingDepth(fragment, true) : 0;
  for (int sample = 0; !all.testsQuickly && sample < all.samples; ++sample)
    if (hasSample(fragment.covered, sample) && all.test(fragment, sample)) passed |= 1 << sample;
  if (passed == 0) return 0;
  for (const ColorAttachment& color : all.colors) {
    if (color.output < fragment.colors.size())
      color.merge(fragment.pixel, passed, fragment.colors[color.output], all.device);
  }
  return passed;
}

QuadMask SampleMerger::test(const CoveredQuad& quad, bool frontFacing) const {
  const Targets& all = *targets_;
  if (!all.depth && !all.stencil) return quad.covered;
  QuadMask passed = 0;
  if (!all.testsQuickly) {
    for (int i = 0; i < 4; ++i) {
      passed |= merge(Fragment{quad.pixel(i), frontFacing, samplesOfPixel(quad.covered, i),
                               std::bit_cast<std::array<float, 4>>(quad.depths[i])})
                << (4 * i);
    }
    return passed;
  }
  std::byte* const first = all.depth->low(all.depth->indexOf(quad.origin));
  const std::size_t pixelBytes = sizeof(float) * all.samples;
  const std::size_t rowBytes = pixelBytes * all.depth->image->image->size.x;
#pragma clang loop unroll(full)
  for (int i = 0; i < 4; ++i) {
    const SampleMask covered = samplesOfPixel(quad.covered, i);
    if (covered == 0) continue;
    passed |= all.passingDepth(first + i % 2 * pixelBytes + i / 2 * rowBytes, covered,
                               quad.depths[i], true)
              << (4 * i);
  }
  return passed;
}

void SampleMerger::overwrite(std::size_t colorTarget, std::span<const PixelSamples> places,
                             const std::array<const Word*, 4>& channels) const {
  for (const ColorAttachment& color : targets_->colors) {
    if (color.output == colorTarget) color.overwrite(places, channels, targets_->device);
  }
}

bool SampleMerger::merge(const FragmentRange& fragment) const {
  const Targets& all = *targets_;
  SampleMask passed = 0;
  SampleMask surely = 0;
  for (int sample = 0; sample < all.samples; ++sample) {
    if (!hasSample(fragment.covered, sample)) continue;
    const Outcomes outcomes = all.test(fragment, sample);
    if (outcomes.mayPass) passed |= 1 << sample;
    if (outcomes.mayPass && !outcomes.mayFail) surely |= 1 << sample;
  }
  if (passed == 0) return false;
  for (const ColorAttachment& color : all.colors) {
    if (color.output < fragment.colors.size())
      color.merge(fragment.pixel, passed, surely, fragment.colors[color.output], all.device);
  }
  return true;
}

}  // namespace rp
