#pragma once

#include <functional>
#include <map>

#include "inspect/uniform_edits.hpp"
#include "replay/machine.hpp"

namespace rp::inspect {

// The canonical device at any point of a list. It keeps checkpoints, so that going back, or
// changing a uniform, replays only a part.
class Timeline {
 public:
  // Gets each command that has just been replayed, and the position that is being sought.
  using Listener = std::function<void(std::size_t command, std::size_t goal, Memory& memory)>;

  // The list must outlive it.
  explicit Timeline(const cmd::List& list, Listener listener = {});

  const cmd::List& list() const { return *list_; }
  const std::vector<UniformEdit>& edits() const { return edits_; }

  // The machine when `position` commands have run. It lasts until the next call of either function.
  Machine& seek(std::size_t position);
  // Gives the first command that now has other uniforms, or the end of the list.
  std::size_t setEdits(std::vector<UniformEdit> edits);

  // Runs `command` on a copy of the machine, in place of the list's own at `index`.
  Footprint runOn(Machine& machine, std::size_t index, const cmd::Command& command,
                  WorkObserver* observer = nullptr) const;

  std::size_t commandsReplayed() const { return commandsReplayed_; }

 private:
  struct State {
    Machine machine;
    std::size_t position = 0;
    double cost = 0;  // of all the commands so far, roughly in instructions
  };

  State stateBefore(std::size_t position);
  void considerCheckpoint(const State& state);

  const cmd::List* list_;
  Listener listener_;
  std::vector<UniformEdit> edits_;
  std::optional<State> cursor_;
  std::map<std::size_t, State> checkpoints_;  // by position
  std::size_t mostCheckpoints_;
  std::optional<std::size_t> lastEdited_;  // always has a checkpoint, as a slider moves again
  double spacing_;
  std::size_t commandsReplayed_ = 0;
};

}  // namespace rp::inspect
