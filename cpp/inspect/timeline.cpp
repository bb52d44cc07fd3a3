#include "inspect/timeline.hpp"

#include "shader/ir.hpp"

namespace rp::inspect {
namespace {

constexpr double kCheckpointBytes = 384 << 20;  // of all together
constexpr double kMostCheckpoints = 24;
constexpr double kFirstSpacing = 2e6;
constexpr double kCostOfCommand = 2e4;

std::size_t checkpointsFor(const cmd::List& list) {
  double bytes = 1;
  for (const cmd::Buffer& buffer : list.buffers) bytes += static_cast<double>(buffer.size);
  for (const cmd::Image& image : list.images) {
    const glm::dvec3 size(image.size);
    bytes += size.x * size.y * size.z * (image.samples * traitsOf(image.format).bytes + 4);
  }
  return static_cast<std::size_t>(std::clamp(kCheckpointBytes / bytes, 0.0, kMostCheckpoints));
}

double costOf(const cmd::Command& command, const Footprint& footprint) {
  const std::vector<const cmd::Stage*> stages = cmd::stagesOf(command);
  const std::size_t length = stages.empty() ? 0 : stages.back()->shader->body.size();
  return kCostOfCommand + static_cast<double>(footprint.invocations * (length + 50));
}

}  // namespace

Timeline::Timeline(const cmd::List& list, Listener listener)
    : list_(&list),
      listener_(std::move(listener)),
      mostCheckpoints_(checkpointsFor(list)),
      spacing_(kFirstSpacing) {}

Footprint Timeline::runOn(Machine& machine, std::size_t index, const cmd::Command& command,
                          WorkObserver* observer) const {
  const EditedUniforms edited(edits_, index, machine.memory());
  return machine.run(command, {}, observer);
}

// The cursor is taken, so that a command that throws leaves no half-drawn state behind.
Timeline::State Timeline::stateBefore(std::size_t position) {
  std::optional<State> cursor = std::exchange(cursor_, std::nullopt);
  const auto after = checkpoints_.upper_bound(position);
  const State* kept = after == checkpoints_.begin() ? nullptr : &std::prev(after)->second;
  if (cursor && cursor->position <= position &&
      (kept == nullptr || cursor->position >= kept->position))
    return std::move(*cursor);
  cursor.reset();
  if (kept != nullptr) return *kept;
  return {Machine(*list_, Device::canonical(list_->api), Domain::Nominal)};
}

Machine& Timeline::seek(std::size_t position) {
  State state = stateBefore(position);
  while (state.position < position) {
    const std::size_t index = state.position;
    const cmd::Command& command = list_->commands.at(index);
    considerCheckpoint(state);
    state.cost += costOf(command, runOn(state.machine, index, command));
    ++state.position;
    ++commandsReplayed_;
    if (listener_) listener_(index, position, state.machine.memory());
  }
  return cursor_.emplace(std::move(state)).machine;
}

// When there are too many, the spacing doubles, and those that are then too close go.
void Timeline::considerCheckpoint(const State& state) {
  const auto after = checkpoints_.upper_bound(state.position);
  const double lastCost = after == checkpoints_.begin() ? 0 : std::prev(after)->second.cost;
  const bool isDue = state.cost - lastCost >= spacing_ || state.position == lastEdited_;
  if (!isDue || mostCheckpoints_ == 0) return;
  checkpoints_.try_emplace(state.position, state);
  while (checkpoints_.size() > mostCheckpoints_) {
    spacing_ *= 2;
    double keptCost = 0;
    std::erase_if(checkpoints_, [&](const auto& entry) {
      if (entry.first != lastEdited_ && entry.second.cost - keptCost < spacing_) return true;
      keptCost = entry.second.cost;
      return false;
    });
  }
}

std::size_t Timeline::setEdits(std::vector<UniformEdit> edits) {
  std::size_t first = list_->commands.size();
  if (edits == edits_) return first;
  // A later edit overrides an earlier one, so those that have only changed places count as well.
  const auto [oldTail, newTail] = std::ranges::mismatch(edits_, edits);
  const auto include = [&](const UniformEdit& edit) {
    for (std::size_t index = 0; index < first; ++index) {
      if (edit.touches(*list_, index)) first = index;
    }
  };
  std::for_each(oldTail, edits_.end(), include);
  std::for_each(newTail, edits.end(), include);
  edits_ = std::move(edits);
  lastEdited_ = first;
  checkpoints_.erase(checkpoints_.upper_bound(first), checkpoints_.end());
  if (cursor_ && cursor_->position > first) cursor_.reset();
  return first;
}

}  // namespace rp::inspect
