#include "shader/evaluator.hpp"

#include "base/error.hpp"
#include "base/limits.hpp"

namespace rp {
namespace {

// How often a lane may go round a loop that it may already have left, before it is given up.
constexpr int kMostDoubtfulRounds = 1024;

}  // namespace

Evaluator::Evaluator(const ir::Shader& shader, Resources& resources, const Device& device,
                     Domain domain, ShaderObserver* observer)
    : Evaluator(shader, wholeOf(shader), resources, device, domain, observer) {}

Evaluator::Evaluator(const ir::Shader& shader, ShaderPart part, Resources& resources,
                     const Device& device, Domain domain, ShaderObserver* observer)
    : shader_(&shader),
      part_(std::move(part)),
      resources_(&resources),
      device_(&device),
      observer_(observer),
      ranged_(domain == Domain::Ranged ? 1 : 0),
      storage_((shader.registerCount + shader.variables.size()) << ranged_),
      quick_(resources.isQuick() && domain == Domain::Nominal) {
  for (std::uint32_t variable = 0; variable < shader.variables.size(); ++variable) {
    if (shader.variables[variable].initial == 0) continue;
    low(placeOf(variable)).fill(shader.variables[variable].initial);
    high(placeOf(variable)).fill(shader.variables[variable].initial);
  }
  active_ = 1;
  for (const ir::Instruction& instruction : shader.perDraw) {
    execute(instruction);
    if (observer_ != nullptr) observer_->executed(*this, instruction);
    const WordRange value = get(instruction.result, 0);
    high(instruction.result.id).fill(value.high);
    low(instruction.result.id).fill(value.low);
  }
}

WordRange Evaluator::output(std::size_t output, int lane) const {
  const ir::Output& described = shader_->outputs[output];
  if (hasLane(lost_, lane)) return WordRange::any(described.port.kind);
  return get(placeOf(described.variable.id), lane);
}

void Evaluator::takeLanes(const Evaluator& other, std::span<const std::uint32_t> places,
                          std::span<const std::uint8_t> lanes, int firstLane) {
  const bool areAdjacent = lanes.back() - lanes.front() + 1 == std::ssize(lanes);
  for (const std::uint32_t place : places) {
    for (std::uint32_t end = place << ranged_; end <= (place << ranged_) + ranged_; ++end) {
      const Word* __restrict from = other.storage_[end].data();
      Word* __restrict to = &storage_[end][firstLane];
      if (areAdjacent) {
        for (std::size_t i = 0; i < lanes.size(); ++i) to[i] = from[lanes.front() + i];
      } else {
        for (std::size_t i = 0; i < lanes.size(); ++i) to[i] = from[lanes[i]];
      }
    }
  }
  for (std::size_t i = 0; other.lost_ != 0 && i < lanes.size(); ++i)
    lostBefore_ |= static_cast<LaneMask>(hasLane(other.lost_, lanes[i])) << (firstLane + i);
}

void Evaluator::start(const Batch& batch) {
  batch_ = batch;
  lost_ = std::exchange(lostBefore_, 0);
  active_ = batch.lanes & ~lost_;
  at_ = part_.first;
  steps_ = 0;
  depth_ = 0;
  forked_ = 0;
  for (const std::uint32_t variable : part_.variables) {
    low(placeOf(variable)).fill(shader_->variables[variable].initial);
    if (ranged_ != 0) high(placeOf(variable)) = low(placeOf(variable));
  }
  for (const std::size_t input : part_.inputs) {
    if (shader_->stage == ir::Stage::Vertex && shader_->inputs[input].kind == Kind::Float)
      lookForNan(shader_->inputRegisters[input].id, batch.lanes);
  }
  if (observer_ != nullptr) observer_->started(*this);
}

void Evaluator::lookForNan(std::uint32_t place, LaneMask lanes) {
  if (ranged_ == 0 && (lanesWithNan(low(place)) & lanes) != 0) resources_->noteNan();
}

void Evaluator::finish() {
  if (part_.end < shader_->body.size()) return;
  for (const auto& [port, variable] : shader_->outputs) {
    if (port.kind == Kind::Float && port.builtin == ir::Builtin::None)
      lookForNan(placeOf(variable.id), batch_.lanes & ~batch_.helpers);
  }
  if (observer_ != nullptr) observer_->finished(*this);
}

bool Evaluator::resume() {
  const std::vector<ir::Instruction>& body = shader_->body;
  while (at_ < part_.end) {
    if (quick_ && observer_ == nullptr) runCommonInstructions();
    if (at_ == part_.end) break;
    const ir::Instruction& instruction = body[at_++];
    ++steps_;
    switch (instruction.op) {
      case ir::Op::Barrier: ++batch_.first.phase; return false;
      case ir::Op::If:
        if (observer_ != nullptr) observer_->executed(*this, instruction);
        beginIf(instruction);
        break;
      case ir::Op::Else: beginElse(); break;
      case ir::Op::Block:
      case ir::Op::Loop: enter(instruction); break;
      case ir::Op::Exit: arrive(frames_[instruction.extent]); break;
      case ir::Op::End: end(); break;
      default:
        execute(instruction);
        if (observer_ != nullptr) observer_->executed(*this, instruction);
        continue;
    }
    // With no lane left, skip to where some may join again.
    if (active_ == 0) {
      if (depth_ == 0) break;
      const Frame& frame = frames_[depth_ - 1];
      at_ = frame.op == ir::Op::If ? frame.construct->elseAt : frame.construct->endAt;
    }
  }
  finish();
  return true;
}

void Evaluator::enter(const ir::Instruction& instruction) {
  if (depth_ == frames_.size()) frames_.emplace_back();
  Frame& frame = frames_[depth_++];
  frame.op = instruction.op;
  frame.construct = &shader_->constructs[instruction.immediate];
  frame.startAt = at_;
  frame.waiting = frame.arrived = frame.atFork.lanes = frame.atEnd.lanes = 0;
  if (instruction.op == ir::Op::Loop) frame.doubtfulRounds.fill(0);
}

void Evaluator::beginIf(const ir::Instruction& instruction) {
  const Lanes& least = low(instruction.operands[0].id);
  const Lanes& most = high(instruction.operands[0].id);
  LaneMask mayHold = quick_ ? lanesWhere(least, [](auto words) { return words != 0; }) : 0;
  LaneMask mayFail = quick_ ? ~mayHold : 0;
  for (int lane = 0; !quick_ && lane < kShaderLanes; ++lane) {
    mayHold |= static_cast<LaneMask>((least[lane] | most[lane]) != 0) << lane;
    mayFail |= static_cast<LaneMask>(asInt(least[lane]) <= 0 && asInt(most[lane]) >= 0) << lane;
  }
  enter(instruction);
  Frame& frame = frames_[depth_ - 1];
  frame.waiting = active_ & mayFail;
  active_ &= mayHold;
  forked_ |= active_ & frame.waiting;
  save(frame.atFork, *frame.construct, active_ & frame.waiting);
}

void Evaluator::beginElse() {
  Frame& frame = frames_[depth_ - 1];
  arrive(frame);
  restore(frame.atFork, *frame.construct, 0);
  frame.op = ir::Op::Else;
  active_ = std::exchange(frame.waiting, 0) & ~lost_;
}

// A lane that has forked may yet run on another path, which would overwrite its variables.
void Evaluator::arrive(Frame& frame) {
  save(frame.atEnd, *frame.construct, active_ & forked_);
  frame.arrived |= active_ & ~forked_;
  active_ = 0;
}

void Evaluator::end() {
  Frame& frame = frames_[depth_ - 1];
  if (frame.op == ir::Op::Loop) repeat(frame);
  if (frame.op == ir::Op::Loop && active_ != 0) return;
  if (frame.op == ir::Op::If) beginElse();
  const LaneMask saved = frame.atEnd.lanes;
  restore(frame.atEnd, *frame.construct, active_);
  active_ = (active_ | frame.arrived | saved) & ~lost_;
  --depth_;
}

void Evaluator::repeat(Frame& loop) {
  if (steps_ > limits::kMaxShaderSteps) {
    throw NotModelled("a shader that runs for more than " +
                      std::to_string(limits::kMaxShaderSteps) + " steps, as in the loop at line " +
                      std::to_string(shader_->body[loop.startAt - 1].line) + ",");
  }
  if ((active_ & forked_) != 0) {
    forEachLane(active_ & onOtherPaths(), [&](int lane) {
      if (++loop.doubtfulRounds[lane] < kMostDoubtfulRounds) return;
      lost_ |= LaneMask{1} << lane;
      resources_->spoilAll();
    });
    active_ &= ~lost_;
  }
  if (active_ != 0) at_ = loop.startAt;
}

// Lanes that the snapshot holds already are joined with what they have now.
void Evaluator::save(Snapshot& snapshot, const ir::Construct& construct, LaneMask lanes) {
  if (lanes == 0) return;
  snapshot.values.resize(std::max(snapshot.values.size(), 2 * construct.assigned.size()));
  Lanes* saved = snapshot.values.data();
  for (const std::uint32_t variable : construct.assigned) {
    const Kind kind = shader_->variables[variable].kind;
    forEachLane(lanes, [&](int lane) {
      WordRange value = get(placeOf(variable), lane);
      if (hasLane(snapshot.lanes, lane))
        value = hull(kind, value, {saved[0][lane], saved[1][lane]});
      saved[0][lane] = value.low;
      saved[1][lane] = value.high;
    });
    saved += 2;
  }
  snapshot.lanes |= lanes;
}

// The lanes in `joined` keep what they have now as well.
void Evaluator::restore(Snapshot& snapshot, const ir::Construct& construct, LaneMask joined) {
  if (snapshot.lanes == 0) return;
  const Lanes* saved = snapshot.values.data();
  for (const std::uint32_t variable : construct.assigned) {
    const Kind kind = shader_->variables[variable].kind;
    forEachLane(snapshot.lanes, [&](int lane) {
      const WordRange value{saved[0][lane], saved[1][lane]};
      set(placeOf(variable), lane,
          hasLane(joined, lane) ? hull(kind, value, get(placeOf(variable), lane)) : value);
    });
    saved += 2;
  }
  snapshot.lanes = 0;
}

LaneMask Evaluator::onOtherPaths() const {
  LaneMask lanes = 0;
  for (std::size_t i = 0; forked_ != 0 && i < depth_; ++i)
    lanes |= frames_[i].atFork.lanes | frames_[i].atEnd.lanes;
  return lanes;
}

}  // namespace rp
