#pragma once

#include <atomic>

#include "replay/observer.hpp"

namespace rp::snapshot {

// Notices a NaN where a value enters or leaves a shader, and can put a number in its place. If the
// picture then changes, the NaN had reached it. A position is left alone, since a page may make it
// NaN on purpose, to drop a vertex.
class NanWatch final : public WorkObserver {
 public:
  enum class Mode : std::uint8_t { Notice, Replace };
  explicit NanWatch(Mode mode) : mode_(mode) {}

  std::unique_ptr<VertexObserver> watchVertices() override;
  std::unique_ptr<FragmentObserver> watchFragments() override;
  std::unique_ptr<ShaderObserver> watchInvocations() override;

  // Whether there was one since the last call.
  bool takeSighting() { return seen_.exchange(false); }

 private:
  template <class Observer>
  class Watcher;

  Mode mode_;
  std::atomic<bool> seen_ = false;
};

}  // namespace rp::snapshot
