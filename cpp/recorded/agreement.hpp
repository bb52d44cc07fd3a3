#pragma once

#include <span>

#include "judge/cause.hpp"
#include "texture/memory.hpp"

// Holds what a device produced against the nominal replay and the ranged one.
namespace rp {

struct Replays {
  Memory* nominal;
  Memory* ranged;
};

struct CauseCounts {
  std::size_t unexplained = 0;
  std::size_t undetermined = 0;

  static CauseCounts of(const CauseMap& causes);
};

// Fewer pixels than this do not make a draw or a frame undetermined.
inline constexpr std::size_t kLeastTellingPixels = 16;

inline bool isMostlyUndetermined(std::size_t undetermined, std::size_t pixels) {
  return undetermined >= kLeastTellingPixels / 2 &&
         2 * undetermined > std::max(pixels, kLeastTellingPixels - 1);
}

// One texel of an observation, in the three accounts of it. An sRGB code is not decoded.
struct TexelAccounts {
  Texel device;
  Texel nominal;
  TexelRange range;
};

// Throws an InputError if the observation does not fit its image.
class ObservedLayer {
 public:
  ObservedLayer(const cmd::ObserveImage& observed, const Replays& replays);

  glm::ivec2 size() const { return nominal_->image->size; }
  TexelFormat format() const { return format_; }
  TexelAccounts at(std::size_t pixel) const;
  Texel deviceAt(std::size_t pixel) const;
  // 0 for each pixel whose channels were all read back, and have the nominal replay's very bits.
  std::vector<std::uint8_t> differing() const;
  Cause causeOf(const TexelAccounts& texel) const;
  CauseMap causes() const;
  // Later work then starts from the device's values. An undetermined texel keeps its range, so that
  // whatever is made of it is undetermined too.
  void adopt(const CauseMap& causes) const;

 private:
  bool hasAllChannels() const;

  const cmd::ObserveImage* observed_;
  ImageMemory* nominal_;
  ImageMemory* ranged_;
  TexelFormat format_;
  std::size_t firstByte_;
};

// The cause of each word. The device's words are adopted as a layer's texels are.
CauseMap judgeBuffer(const cmd::ObserveBuffer& observed, const Replays& replays);

}  // namespace rp
