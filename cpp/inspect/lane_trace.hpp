#pragma once

#include <optional>
#include <vector>

#include "shader/range_trace.hpp"

namespace rp::inspect {

struct TracedValue {
  Kind kind = Kind::Float;
  Word word = 0;
  FloatRange range;  // of a float
  bool isBoolean = false;
};

// One instruction, as one invocation ran it.
struct TracedStep {
  const ir::Instruction* instruction = nullptr;
  bool isPerDraw = false;
  // Its result, what it stored, or the condition of an If.
  TracedValue value;
  std::vector<TracedValue> operands;
  std::vector<std::size_t> sources;  // the steps that gave the operands
};

struct TracedPort {
  std::size_t index = 0;  // among the shader's inputs, or its outputs
  TracedValue value;
};

struct InvocationTrace {
  static constexpr std::size_t kMostSteps = 200'000;

  std::vector<TracedPort> inputs;
  std::vector<TracedStep> steps;
  std::vector<TracedPort> outputs;
  bool isCutShort = false;
};

// Keeps ranges beside all of one evaluator's lanes, and writes down what a chosen lane does.
class LaneTrace {
 public:
  // For the next batch.
  void choose(std::optional<int> lane) { lane_ = lane; }
  RangeTrace& ranges() { return ranges_; }

  // Between these two, the ranges of the inputs may be widened.
  void start(Evaluator& evaluator);
  void noteInputs(Evaluator& evaluator);
  void follow(Evaluator& evaluator, const ir::Instruction& instruction);
  // Gives something for a batch with a chosen lane.
  std::optional<InvocationTrace> finish(Evaluator& evaluator);

 private:
  TracedValue valueAt(Evaluator& evaluator, std::uint32_t place, Kind kind) const;
  void widenLookup(Evaluator& evaluator, const ir::Instruction& instruction);

  RangeTrace ranges_;
  std::optional<int> lane_;
  bool hasStarted_ = false;
  std::optional<TexelRange> lastLookup_;
  InvocationTrace trace_;
  std::vector<std::optional<std::size_t>> givenBy_;  // the step, for each register
  std::vector<TracedValue> held_;                    // by each register
};

}  // namespace rp::inspect
