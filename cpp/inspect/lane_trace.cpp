#include "inspect/lane_trace.hpp"

#include "inspect/lookup_range.hpp"

namespace rp::inspect {
namespace {

std::vector<ir::Value> operandsOf(const ir::Shader& shader, const ir::Instruction& instruction) {
  std::vector<ir::Value> operands;
  std::ranges::copy_if(instruction.operands, std::back_inserter(operands),
                       [](ir::Value value) { return static_cast<bool>(value); });
  if (instruction.op == ir::Op::Dot) {
    const auto first = shader.dotOperands.begin() + instruction.immediate;
    operands.insert(operands.end(), first, first + 2 * instruction.mode);
  } else if (instruction.op == ir::Op::Texture) {
    ir::TextureAccess::forEachOperand(shader.textureAccesses[instruction.immediate],
                                      [&](ir::Value value) { operands.push_back(value); });
  }
  return operands;
}

// Booleans are integers in a compiled shader. Those that come from a comparison can be told.
bool givesBoolean(const TracedStep& step) {
  using enum ir::Op;
  const ir::Op op = step.instruction->op;
  if ((op >= Less && op <= IsInf) || (op >= SignedLess && op <= IntEqual) || op == If) return true;
  return (op == And || op == Or || op == Xor) && step.value.word <= 1 &&
         std::ranges::any_of(step.operands, &TracedValue::isBoolean);
}

}  // namespace

TracedValue LaneTrace::valueAt(Evaluator& evaluator, std::uint32_t place, Kind kind) const {
  const int lane = hasStarted_ ? *lane_ : 0;
  return {kind, evaluator.values(place)[lane],
          kind == Kind::Float ? ranges_.at(place, lane) : FloatRange{}};
}

void LaneTrace::start(Evaluator& evaluator) {
  hasStarted_ = true;
  ranges_.start(evaluator);
}

void LaneTrace::noteInputs(Evaluator& evaluator) {
  if (!lane_) return;
  const ir::Shader& shader = evaluator.shader();
  held_.resize(shader.registerCount);
  for (std::size_t input = 0; input < shader.inputs.size(); ++input) {
    const ir::Value place = shader.inputRegisters[input];
    if (!place) continue;
    held_[place.id] = valueAt(evaluator, place.id, shader.inputs[input].kind);
    held_[place.id].isBoolean = shader.inputs[input].builtin == ir::Builtin::FrontFacing;
    trace_.inputs.push_back({input, held_[place.id]});
  }
}

// The results of a lookup follow it at once, one channel each.
void LaneTrace::widenLookup(Evaluator& evaluator, const ir::Instruction& instruction) {
  if (instruction.op == ir::Op::Texture) {
    const ir::TextureAccess& access = evaluator.shader().textureAccesses[instruction.immediate];
    lastLookup_ = lookupRangeOf(evaluator, ranges_, access, *lane_);
  } else if (instruction.op == ir::Op::TextureResult && instruction.kind == Kind::Float &&
             lastLookup_) {
    ranges_.widen(instruction.result.id, *lane_, (*lastLookup_)[instruction.immediate].floats());
  }
}

void LaneTrace::follow(Evaluator& evaluator, const ir::Instruction& instruction) {
  if (instruction.op != ir::Op::If) ranges_.follow(evaluator, instruction);
  if (hasStarted_ && (!lane_ || !hasLane(evaluator.active(), *lane_))) return;
  if (hasStarted_) widenLookup(evaluator, instruction);
  trace_.isCutShort = trace_.steps.size() == InvocationTrace::kMostSteps;
  if (trace_.isCutShort) return;
  const ir::Shader& shader = evaluator.shader();
  givenBy_.resize(shader.registerCount);
  held_.resize(shader.registerCount);

  TracedStep step{&instruction, !hasStarted_};
  for (const ir::Value operand : operandsOf(shader, instruction)) {
    step.operands.push_back(held_[operand.id]);
    if (givenBy_[operand.id]) step.sources.push_back(*givenBy_[operand.id]);
  }
  if (instruction.result) {
    step.value = valueAt(evaluator, instruction.result.id, instruction.kind);
  } else if (!step.operands.empty()) {
    step.value = step.operands[instruction.op == ir::Op::StoreBuffer ? 1 : 0];
  }
  step.value.isBoolean = step.value.isBoolean || givesBoolean(step);
  if (instruction.result) {
    givenBy_[instruction.result.id] = trace_.steps.size();
    held_[instruction.result.id] = step.value;
  }
  trace_.steps.push_back(std::move(step));
}

std::optional<InvocationTrace> LaneTrace::finish(Evaluator& evaluator) {
  if (!lane_) return std::nullopt;
  const std::vector<ir::Output>& outputs = evaluator.shader().outputs;
  trace_.outputs.resize(outputs.size());
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    trace_.outputs[i] = {
        i, valueAt(evaluator, evaluator.placeOf(outputs[i].variable.id), outputs[i].port.kind)};
    trace_.outputs[i].value.isBoolean = outputs[i].port.builtin == ir::Builtin::Discarded;
  }
  lane_.reset();
  return std::exchange(trace_, {});
}

}  // namespace rp::inspect
