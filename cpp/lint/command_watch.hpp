#pragma once

#include "lint/depth_watch.hpp"
#include "replay/varying_ranges.hpp"

namespace rp::lint {

// Carries out a plan in one draw or dispatch.
class CommandWatch final : public WorkObserver {
 public:
  // `depths` is null if the plan has no use for them.
  CommandWatch(const cmd::List& list, std::size_t command, const Plan& plan, DepthRecords* depths);

  void beginRun(const Assembled& run) override;
  std::unique_ptr<VertexObserver> watchVertices() override;
  std::unique_ptr<FragmentObserver> watchFragments() override;
  std::unique_ptr<ShaderObserver> watchInvocations() override;

  std::optional<std::string> cacheKey() const override;
  std::vector<double> learnt() const override;
  void relearn(std::span<const double> learnt) override;

  // Whether the plan leaves the command as it is, and asks nothing about it.
  bool isIdle() const;
  // Once the command has run.
  void addTalliesTo(Tallies& all);

 private:
  class Vertices;
  class Fragments;
  class Invocations;

  HazardSet watchedIn(const ir::Shader* shader) const;

  CommandScope scope_;
  const cmd::Draw* draw_;
  std::optional<VaryingRanges> varyings_;
  std::optional<DepthWatch> depth_;
  bool tracesVertices_ = false;
  bool tracesFragments_ = false;
};

}  // namespace rp::lint
