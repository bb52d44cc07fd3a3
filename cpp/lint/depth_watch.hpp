#pragma once

#include "lint/scope.hpp"
#include "replay/observer.hpp"

namespace rp::lint {

// A fragment's depth at one sample, before it is stored, and what it came from.
struct DepthRecord {
  static constexpr std::uint32_t kNone = 0xffffffff;

  std::uint32_t command = kNone;
  std::uint32_t primitive = 0;  // a hash of its corners
  float depth = 0;
  float slopeError = 0;   // from snapping and interpolation; 0 for a primitive of one depth
  float vertexError = 0;  // from the vertex shader's rounding
  float inverseW = 0;
  float inverseWError = 0;
};

// For each layer of each depth image, what wrote each of its samples.
using DepthRecords = std::map<std::pair<cmd::ImageId, int>, std::vector<DepthRecord>>;

// Finds fragments of one draw whose depth test is too close to call. Threads may share it.
class DepthWatch {
 public:
  DepthWatch(CommandScope& scope, const cmd::Draw& draw, DepthRecords& records);

  // For each sample, less its depth. `vertexError` is the largest of its corners'.
  DepthRecord recordOf(const PlacedShape& placed, glm::ivec2 pixel, float vertexError) const;

  bool isClose(DepthRecord record, const FragmentRange& fragment) const;
  // In a trial, it has the fragment win or lose where that is too close to call.
  void judge(DepthRecord record, Fragment& fragment, Notebook& notebook) const;
  void store(DepthRecord record, const Fragment& fragment, SampleMask passed) const;

 private:
  std::optional<Site> conflictOf(const DepthRecord& own, const DepthRecord& stored) const;
  DepthRecord& storedAt(glm::ivec2 pixel, int sample) const;
  float stepAt(float depth) const;

  CommandScope& scope_;
  const cmd::Draw& draw_;
  const cmd::Image& image_;
  std::span<DepthRecord> records_;
  std::array<std::optional<std::size_t>, 4> position_;
  std::uint32_t depthLine_ = 0;
};

}  // namespace rp::lint
