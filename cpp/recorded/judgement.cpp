#include "recorded/judgement.hpp"

#include <map>

#include "recorded/canvas.hpp"
#include "recorded/shortcut.hpp"
#include "replay/machine.hpp"

namespace rp {
namespace {

bool isObservation(const cmd::Command& command) {
  return std::holds_alternative<cmd::ObserveImage>(command) ||
         std::holds_alternative<cmd::ObserveBuffer>(command);
}

// The command as the device under test carried it out, where that is not as it is written.
std::optional<cmd::Command> onDevice(const cmd::Command& command) {
  const auto* write = std::get_if<cmd::WriteImage>(&command);
  if (write == nullptr || write->deviceTexels.empty()) return std::nullopt;
  return cmd::WriteImage{write->to, write->deviceTexels};
}

class ListJudge {
 public:
  ListJudge(const cmd::List& list, const Device& device, Ranges ranges)
      : list_(list),
        nominal_(list, device, Domain::Nominal),
        ranged_(list, device, Domain::Ranged) {
    nominal_.keepLastDraws();
    if (ranges == Ranges::WhereNeeded) shortcut_.emplace(list);
  }

  ListJudgement run() {
    for (std::span rest(list_.commands); !rest.empty();) {
      const auto workEnd = std::ranges::find_if(rest, isObservation);
      const auto end = std::find_if_not(workEnd, rest.end(), isObservation);
      judge({rest.begin(), workEnd}, {workEnd, end});
      rest = {end, rest.end()};
    }
    result_.warnings = list_.warnings;
    result_.triangles = nominal_.triangleCount();
    return std::move(result_);
  }

 private:
  struct Seen {
    ObservedLayer layer;
    CauseMap causes;
  };

  Replays replays() { return {&nominal_.memory(), &ranged_.memory()}; }

  std::size_t currentPass() {
    if (result_.passes.empty()) result_.passes.push_back({"uploads"});
    return result_.passes.size() - 1;
  }

  void judge(std::span<const cmd::Command> work, std::span<const cmd::Command> observations) {
    for (const cmd::Command& command : work) noteCommand(command);
    runNominally(work);
    if (shortcut_) {
      for (const auto& [command, wanted] : shortcut_->plan(work, replays()))
        runWithRanges(*command, wanted);
    } else {
      for (const cmd::Command& command : work) runWithRanges(command, {.isAll = true});
    }
    for (const cmd::Command& command : observations) {
      if (const auto* image = std::get_if<cmd::ObserveImage>(&command)) {
        observe(*image);
      } else {
        observe(std::get<cmd::ObserveBuffer>(command));
      }
    }
  }

  void runWithRanges(const cmd::Command& command, const WantedPixels& wanted) {
    const std::optional<cmd::Command> own = onDevice(command);
    if (!wanted.isNone()) ranged_.run(own ? *own : command, wanted.mask());
  }

  void runNominally(std::span<const cmd::Command> work) {
    auto first = work.begin();
    for (auto command = first; command != work.end(); ++command) {
      const std::optional<cmd::Command> own = onDevice(*command);
      if (!own) continue;
      nominal_.runAll({std::exchange(first, command + 1), command});
      nominal_.run(*own);
    }
    nominal_.runAll({first, work.end()});
  }

  void noteCommand(const cmd::Command& command) {
    if (const auto* begin = std::get_if<cmd::BeginPass>(&command)) {
      result_.passes.push_back({begin->label});
      return;
    }
    // Not before now, as the canvas may be seen twice: drawn again, and as the page showed it.
    for (const auto& [place, seen] : seen_) seen.layer.adopt(seen.causes);
    seen_.clear();
    if (const auto* draw = std::get_if<cmd::Draw>(&command)) {
      result_.draws.push_back({draw->label, currentPass()});
      ++result_.passes.back().draws;
      for (const cmd::ColorTarget& target : draw->colors) noteWriter(target.surface.image);
    } else if (const auto* blit = std::get_if<cmd::Blit>(&command)) {
      noteWriter(blit->to.image);
    } else if (const auto* clear = std::get_if<cmd::Clear>(&command)) {
      noteWriter(clear->surface.image);
    } else if (const auto* copy = std::get_if<cmd::CopyImage>(&command)) {
      noteWriter(copy->to);
    }
  }

  void noteWriter(cmd::ImageId image) {
    if (image == list_.canvas && !result_.passes.empty()) canvasPass_ = currentPass();
  }

  void observe(const cmd::ObserveBuffer& observed) {
    const CauseMap causes = judgeBuffer(observed, replays());
    tally(currentPass(), causes, {});
    const auto wrong = std::ranges::find(causes, Cause::Unexplained);
    if (wrong != causes.end() && !result_.firstWrong)
      result_.firstWrong = {currentPass(), list_.buffers[observed.buffer].label, std::nullopt,
                            observed.offset / 4 + (wrong - causes.begin())};
  }

  void observe(const cmd::ObserveImage& observed) {
    const Seen now = [&] {
      const ObservedLayer layer(observed, replays());
      return Seen{layer, layer.causes()};
    }();
    const bool isCanvas = observed.image == list_.canvas;
    const std::size_t pass = isCanvas ? canvasPass_.value_or(currentPass()) : currentPass();
    const std::pair place(observed.image, observed.layer);
    tally(pass, now.causes, seen_.contains(place) ? seen_.at(place).causes : CauseMap{});
    blameDraws(observed, now, pass);
    if (isCanvas) judgeCanvas(observed, now);
    seen_.insert_or_assign(place, now);
  }

  // What was counted of the same texels `before` is not counted again.
  void tally(std::size_t pass, const CauseMap& causes, const CauseMap& causesBefore) {
    const CauseCounts now = CauseCounts::of(causes);
    const CauseCounts before = CauseCounts::of(causesBefore);
    result_.passes[pass].judged += causes.size() - causesBefore.size();
    CauseCounts& counts = result_.passes[pass].counts;
    counts.unexplained += now.unexplained - std::min(now.unexplained, before.unexplained);
    counts.undetermined += now.undetermined - std::min(now.undetermined, before.undetermined);
  }

  void blameDraws(const cmd::ObserveImage& observed, const Seen& seen, std::size_t pass) {
    const std::vector<std::uint32_t>& lastDraws = nominal_.lastDraws(observed.image);
    const auto drawAt = [&](std::size_t pixel) {
      return lastDraws.empty() ? Machine::kNoDraw
                               : lastDraws[observed.layer * seen.causes.size() + pixel];
    };
    struct Tally {
      std::size_t pixels = 0;
      CauseCounts counts;
      std::size_t lastWrong = 0;
    };
    std::map<std::uint32_t, Tally> tallies;
    auto last = tallies.end();
    for (std::size_t pixel = 0; pixel < seen.causes.size(); ++pixel) {
      if (last == tallies.end() || last->first != drawAt(pixel))
        last = tallies.try_emplace(drawAt(pixel)).first;
      Tally& own = last->second;
      ++own.pixels;
      own.counts.undetermined += seen.causes[pixel] == Cause::Undetermined ? 1 : 0;
      own.counts.unexplained += seen.causes[pixel] == Cause::Unexplained ? 1 : 0;
      if (seen.causes[pixel] == Cause::Unexplained) own.lastWrong = pixel;
    }
    for (const auto& [draw, own] : tallies) {
      if (draw == Machine::kNoDraw || own.counts.undetermined <= result_.draws[draw].undetermined)
        continue;
      result_.draws[draw].pixels = own.pixels;
      result_.draws[draw].undetermined = own.counts.undetermined;
    }

    const auto& [draw, worst] = *std::ranges::max_element(
        tallies, {}, [](const auto& entry) { return entry.second.counts.unexplained; });
    if (worst.counts.unexplained == 0 || result_.firstWrong) return;
    const glm::ivec2 size = seen.layer.size();
    result_.firstWrong = {
        .pass = pass,
        .target = list_.images[observed.image].label,
        .draw = draw == Machine::kNoDraw ? std::nullopt : std::optional<std::size_t>(draw),
        .pixel = pixelAt(uprightIndex(list_, size, worst.lastWrong), {size.x, size.y}),
        .kind = traitsOf(seen.layer.format()).kind(),
        .texel = seen.layer.at(worst.lastWrong)};
    if (observed.image == list_.canvas) return;
    result_.firstWrong->pictures = {targetPicture(list_, seen.layer, &TexelAccounts::nominal),
                                    targetPicture(list_, seen.layer, &TexelAccounts::device),
                                    uprightCauses(seen)};
  }

  CauseMap uprightCauses(const Seen& seen) const {
    CauseMap causes(seen.causes.size());
    const glm::ivec2 size = seen.layer.size();
    for (std::size_t pixel = 0; pixel < causes.size(); pixel += size.x)
      std::copy_n(&seen.causes[pixel], size.x, &causes[uprightIndex(list_, size, pixel)]);
    return causes;
  }

  void judgeCanvas(const cmd::ObserveImage& observed, const Seen& seen) {
    JudgedCanvas canvas{{canvasPicture(list_, nominal_.memory().image(list_.canvas).low),
                         canvasPicture(list_, observed.texels), uprightCauses(seen)},
                        CauseCounts::of(seen.causes)};
    canvas.foreground = foregroundOf(canvas.predicted);
    canvas.controls = controlsOf(seen.layer, canvas.foreground,
                                 shortcut_ ? shortcut_->ofCanvas() : WantedPixels{true});
    result_.canvas = std::move(canvas);
  }

  const cmd::List& list_;
  std::optional<RangeShortcut> shortcut_;
  Machine nominal_;
  Machine ranged_;
  ListJudgement result_;
  std::map<std::pair<cmd::ImageId, int>, Seen> seen_;  // since the last command that ran
  std::optional<std::size_t> canvasPass_;              // the last that wrote it
};

}  // namespace

ListJudgement judgeList(const cmd::List& list, const Device& device, Ranges ranges) {
  ListJudgement judgement = ListJudge(list, device, ranges).run();
  // A pixel that was left without its range may yet reject a control.
  if (ranges == Ranges::WhereNeeded && judgement.canvas &&
      !std::ranges::all_of(judgement.canvas->controls, &CanvasControl::rejected))
    return ListJudge(list, device, Ranges::Everywhere).run();
  return judgement;
}

}  // namespace rp
