#pragma once

#include "gpu/image.hpp"
#include "snapshot/abridgement.hpp"

// The text that lies beside a baseline's picture. docs/baselines.md describes it.
namespace rp::snapshot {

inline constexpr int kBaselineFormatVersion = 1;
inline constexpr std::size_t kMaxBaselineBytes = 99'000;

struct Baseline {
  int canonicalDevice = kCanonicalDeviceVersion;
  std::string picture;     // a digest of the picture that it was written with
  std::string overbright;  // a digest of what that picture cannot hold; empty if it holds all
  std::string frame;       // a digest of the summary, before it was abridged
  std::vector<std::string> findings;  // one line for each known finding of the linter
  Abridgement abridgement;
  Summary summary;
};

// Takes a whole summary, and abridges it as far as the limit on size demands.
std::string writeBaseline(Baseline baseline);

// Throws an InputError for a text that is damaged, or from a later release.
Baseline readBaseline(std::string_view text);

}  // namespace rp::snapshot
