#pragma once

#include <mutex>

#include "gpu/commands.hpp"
#include "lint/plan.hpp"

namespace rp::lint {

// What the observers of one draw or dispatch share.
struct CommandScope {
  const cmd::List* list;
  const Plan* plan;
  std::size_t command;
  bool drawsAtCanvasSize = false;

  std::mutex mutex;
  Tallies tallies;
};

// One thread's tallies, which it hands to the scope when it ends.
class Notebook {
 public:
  explicit Notebook(CommandScope& scope) : scope_(scope) {}
  Notebook(const Notebook&) = delete;
  Notebook& operator=(const Notebook&) = delete;
  ~Notebook();

  Tally& tallyOf(const Site& site) { return pages_[site].tally; }
  // `sighting` needs no command and no focus.
  void note(const Site& site, Sighting sighting);

 private:
  struct Page {
    Tally tally;
    glm::ivec2 quad{-1};  // of the last hit, and which of its pixels have had one
    int pixelsOfQuad = 0;
  };

  CommandScope& scope_;
  std::map<Site, Page> pages_;
};

}  // namespace rp::lint
