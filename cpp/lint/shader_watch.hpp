#pragma once

#include "lint/other_results.hpp"
#include "lint/scope.hpp"
#include "replay/observer.hpp"
#include "shader/range_trace.hpp"

namespace rp::lint {

// Looks for hazards as one thread runs one shader, and in a trial gives them other results.
class ShaderWatch {
 public:
  // `traces` is whether values need their ranges.
  ShaderWatch(CommandScope& scope, const ir::Shader& shader, bool traces);

  void start(Evaluator& evaluator, std::span<const FragmentLane> fragments = {});
  void follow(Evaluator& evaluator, const ir::Instruction& instruction);
  void finish(Evaluator& evaluator, bool drawsPoints = false);

  RangeTrace* trace() { return traces_ ? &trace_ : nullptr; }
  Notebook& notebook() { return notebook_; }
  // Whether the plan has this replay look for one of these at a line.
  bool watches(HazardSet hazards, std::uint32_t line) const;
  bool changes(Hazard hazard, std::uint32_t line) const {
    return (changedAt(line) & setOf(hazard)) != 0;
  }
  // These lanes of an input lie beyond the values at its triangle's corners.
  void markExtrapolated(std::size_t input, LaneMask lanes);

 private:
  // Which lanes of a place come from an extrapolated varying, and where that is declared.
  struct Taint {
    LaneMask lanes = 0;
    std::uint32_t line = 0;
  };

  HazardSet changedAt(std::uint32_t line) const {
    return line < changed_.size() ? changed_[line] : 0;
  }
  Traced traced(Evaluator& evaluator, ir::Value value, int lane) const;
  // Notes a hit. Gives whether the plan has it take another result.
  bool hit(Evaluator& evaluator, const Site& site, int lane, Sighting sighting);
  void replace(Evaluator& evaluator, std::uint32_t place, int lane, Word value);
  void spreadTaint(Evaluator& evaluator, const ir::Instruction& instruction);

  void watchDomain(Evaluator& evaluator, const ir::Instruction& instruction);
  Word undefinedResult(Kind kind, Word result, float operand, int lane) const;
  void watchOutputRead(Evaluator& evaluator, const ir::Instruction& instruction);
  void watchGuard(Evaluator& evaluator, const ir::Instruction& instruction);
  void watchLoad(Evaluator& evaluator, const ir::Instruction& instruction);
  void watchJump(Evaluator& evaluator, const ir::Instruction& instruction);
  void watchDerivative(Evaluator& evaluator, const ir::Instruction& instruction);
  void loosen(Evaluator& evaluator, const ir::Instruction& instruction);
  // texture_watch.cpp
  void watchTexture(Evaluator& evaluator, const ir::Instruction& instruction);
  void watchFetch(Evaluator& evaluator, const ir::TextureAccess& access, std::uint32_t line);
  void watchNearest(Evaluator& evaluator, const ir::TextureAccess& access, std::uint32_t line);
  LaneMask inDividedQuads(const Evaluator& evaluator) const;

  CommandScope& scope_;
  const ir::Shader& shader_;
  std::span<const HazardSet> changed_;
  HazardSet changedAnywhere_ = 0;
  int variant_;
  bool traces_;
  bool isGlsl_;
  bool definesInfinity_;
  bool hasFixedPoint_;
  bool hasStarted_ = false;
  Notebook notebook_;
  RangeTrace trace_;
  std::span<const FragmentLane> fragments_;
  std::vector<LaneMask> written_;  // by variable
  std::vector<Taint> taints_;      // by place; empty while there is none
};

}  // namespace rp::lint
