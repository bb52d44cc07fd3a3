#pragma once

#include "replay/observer.hpp"

namespace rp::snapshot {

// Puts a number in the place of each NaN that enters or leaves a shader. If the picture then
// changes, the NaN had reached it. A position is left alone, since a page may make it NaN on
// purpose, to drop a vertex.
class NanWatch final : public WorkObserver {
 public:
  std::unique_ptr<VertexObserver> watchVertices() override;
  std::unique_ptr<FragmentObserver> watchFragments() override;
  std::unique_ptr<ShaderObserver> watchInvocations() override;

 private:
  template <class Observer>
  class Watcher;
};

}  // namespace rp::snapshot
