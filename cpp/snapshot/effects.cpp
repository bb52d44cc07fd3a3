#include "snapshot/effects.hpp"

#include <numeric>

#include "recorded/canvas.hpp"
#include "replay/machine.hpp"
#include "snapshot/settings.hpp"
#include "snapshot/uniforms.hpp"

namespace rp::snapshot {
namespace {

// How many replays an explanation may take: as many as fit in this much shading, within limits.
constexpr std::uint64_t kInvocationsToSpend = 12'000'000;
constexpr std::uint64_t kFewestReplays = 4;
constexpr std::uint64_t kMostReplays = 48;

// A set of the picture's pixels.
class PixelSet {
 public:
  explicit PixelSet(Size size) : size_(size), holds_(size.pixelCount()) {}
  static PixelSet differing(const Picture& a, const Picture& b) {
    PixelSet set(a.size);
    for (std::size_t i = 0; i < a.pixels.size(); ++i)
      set.holds_[i] = a.pixels[i] != b.pixels[i] ? 1 : 0;
    return set;
  }

  // Without a box, a step may reach any pixel.
  void add(const std::optional<PixelBox>& box) {
    const PixelBox within = box.value_or(wholeImage(size_)).within(wholeImage(size_));
    for (int y = within.min.y; y <= within.max.y && !within.empty(); ++y)
      std::fill_n(&holds_[indexOf({within.min.x, y}, size_)], within.max.x - within.min.x + 1, 1);
  }
  std::size_t count() const { return std::ranges::count(holds_, 1); }
  PixelSet operator&(const PixelSet& other) const { return with(other, std::bit_and()); }
  PixelSet operator|(const PixelSet& other) const { return with(other, std::bit_or()); }
  PixelSet operator-(const PixelSet& other) const { return with(other, std::greater()); }

 private:
  template <class Combine>
  PixelSet with(const PixelSet& other, Combine combine) const {
    PixelSet set(size_);
    std::ranges::transform(holds_, other.holds_, set.holds_.begin(), combine);
    return set;
  }

  Size size_;
  std::vector<std::uint8_t> holds_;
};

// The differing pixels that the changes of some steps may account for.
struct Claim {
  PixelSet pixels;
  double fit = 0;
  bool isGone = false;

  // A draw that goes uncovers others, and often moves their data in a shared buffer, so that they
  // seem changed too. What it uncovered is its own, if it accounts for more of what it touched.
  PixelSet keptAmong(std::span<const Claim> claims) const {
    PixelSet kept = pixels;
    for (const Claim& other : claims) {
      if (!isGone && other.isGone && other.fit > fit) kept = kept - other.pixels;
    }
    return kept;
  }
};

// Ways in which a replay departs from the new frame, by the index of the command.
struct Departures {
  std::set<std::size_t> leftOut;
  std::multimap<std::size_t, std::pair<FactName, std::string>> restored;

  void leaveOut(const Step& step) {
    for (std::size_t index = step.firstCommand; index < step.endCommand; ++index)
      leftOut.insert(index);
  }
};

// Replays from the first command that any change touches.
class Experiments {
 public:
  Experiments(const cmd::List& list, std::size_t firstCommand)
      : list_(list),
        first_(firstCommand),
        start_(list, Device::canonical(list.api), Domain::Nominal) {
    start_.runAll(std::span(list.commands).first(first_));
  }

  Picture replay(const Departures& departures) const {
    Machine machine = start_;
    for (std::size_t index = first_; index < list_.commands.size(); ++index) {
      const cmd::Command& command = list_.commands[index];
      const bool uploads = std::holds_alternative<cmd::WriteBuffer>(command) ||
                           std::holds_alternative<cmd::WriteImage>(command);
      if (departures.restored.contains(index) && !departures.leftOut.contains(index)) {
        runRestored(machine, index, departures);
      } else if (uploads || !departures.leftOut.contains(index)) {
        machine.run(command);
      }
    }
    return canvasPicture(list_, machine.memory().image(list_.canvas).low);
  }

 private:
  void runRestored(Machine& machine, std::size_t index, const Departures& departures) const {
    cmd::Command command = list_.commands[index];
    std::vector<std::pair<std::span<std::byte>, cmd::Bytes>> overwritten;
    for (auto [each, end] = departures.restored.equal_range(index); each != end; ++each) {
      const auto& [name, value] = each->second;
      if (restoreSetting(command, name, value)) continue;
      for (const cmd::Stage* stage : stagesOf(command)) {
        for (const ir::BufferField& field : stage->shader->symbols.fields) {
          if (field.name != name.name) continue;
          const std::span bytes = bytesOf(field, *stage, machine.memory());
          overwritten.emplace_back(bytes, cmd::Bytes(bytes.begin(), bytes.end()));
          writeField(field, value, bytes);
        }
      }
    }
    machine.run(command);
    // Other draws may share the buffer.
    for (const auto& [place, bytes] : std::views::reverse(overwritten))
      std::ranges::copy(bytes, place.begin());
  }

  const cmd::List& list_;
  std::size_t first_;
  Machine start_;
};

class EffectMeter {
 public:
  EffectMeter(Comparison& comparison, const DrawnFrame& frame, const Picture& expected)
      : comparison_(comparison),
        frame_(frame),
        expected_(expected),
        differing_(PixelSet::differing(*frame.picture, expected)) {
    for (const Change& change : comparison.changes) {
      for (const Change::Site& site : change.sites) {
        if (site.steps.newer)
          firstCommand_ = std::min(firstCommand_, comparison.newer[*site.steps.newer].firstCommand);
      }
    }
    std::uint64_t invocations = 1;
    for (std::size_t i = firstCommand_; i < frame.footprints.size(); ++i)
      invocations += frame.footprints[i].invocations;
    replaysLeft_ = std::clamp(kInvocationsToSpend / invocations, kFewestReplays, kMostReplays);
  }

  // Gives how many differing pixels no change accounts for.
  std::size_t run() {
    // Replays go to the likeliest changes first. The rest keep the count that their boxes give.
    std::vector<Change*> undoable;
    std::vector<Change*> lasting;
    for (Change& change : comparison_.changes) {
      std::ranges::stable_sort(change.sites, std::greater(),
                               [&](const Change::Site& site) { return boxArea(site); });
      change.pixels = (differing_ & boxesOf(change, true)).count();
      change.isEstimate = true;
      (change.canBeUndone ? undoable : lasting).push_back(&change);
    }
    for (auto* group : {&undoable, &lasting})
      std::ranges::stable_sort(*group, std::greater(), &Change::pixels);

    const Picture undone = undoable.empty() ? *frame_.picture : replay(undoing(undoable));
    const PixelSet remaining = PixelSet::differing(undone, expected_) & differing_;
    for (Change* change : undoable) {
      if (undoable.size() > 1 && replaysLeft_ == 0) break;
      const Picture without = undoable.size() == 1 ? undone : replay(undoing({&change, 1}));
      const PixelSet moved = PixelSet::differing(without, *frame_.picture) & differing_;
      change->pixels = moved.count();
      change->isEstimate = false;
      change->fit =
          shareOf((moved - PixelSet::differing(without, expected_)).count(), change->pixels);
    }
    if (lasting.empty()) return remaining.count();
    shareOut(remaining, lasting, undoing(undoable), undone);
    return 0;
  }

 private:
  static double shareOf(std::size_t part, std::size_t whole) {
    return static_cast<double>(part) / static_cast<double>(std::max<std::size_t>(whole, 1));
  }

  const Step& stepOf(const Change::Site& site) const {
    return site.steps.newer ? comparison_.newer[*site.steps.newer]
                            : comparison_.older[*site.steps.older];
  }

  int boxArea(const Change::Site& site) const {
    const std::optional<PixelBox>& box = stepOf(site).box;
    if (!box) return 0;
    const PixelBox within = box->within(wholeImage(expected_.size));
    return within.empty() ? -1
                          : (within.max.x - within.min.x + 1) * (within.max.y - within.min.y + 1);
  }

  PixelSet boxesOf(const Change& change, bool withNewer) const {
    PixelSet set(expected_.size);
    for (const Change::Site& site : change.sites) {
      if (site.steps.older) set.add(comparison_.older[*site.steps.older].box);
      if (site.steps.newer && withNewer) set.add(comparison_.newer[*site.steps.newer].box);
      if (!stepOf(site).box && withNewer) break;
    }
    return set;
  }

  Departures undoing(std::span<Change* const> changes) const {
    Departures departures;
    for (const Change* change : changes) {
      for (const Change::Site& site : change->sites) {
        if (site.before)
          departures.restored.emplace(stepOf(site).firstCommand,
                                      std::pair(change->what, *site.before));
        if (!site.before) departures.leaveOut(stepOf(site));
      }
    }
    return departures;
  }

  Picture replay(const Departures& departures) {
    if (!experiments_) experiments_.emplace(*frame_.list, firstCommand_);
    replaysLeft_ -= std::min<std::uint64_t>(replaysLeft_, 1);
    return experiments_->replay(departures);
  }

  // The old geometry, texels and shaders are not at hand. So the pixels that still differ when all
  // else has been undone go to the changes whose steps reach them, now or in the old frame.
  void shareOut(const PixelSet& remaining, std::span<Change* const> changes,
                const Departures& undoingTheRest, const Picture& undone) {
    std::map<std::set<std::pair<bool, std::size_t>>, std::vector<Change*>> bySteps;
    std::vector<std::vector<Change*>*> groups;
    for (Change* change : changes) {
      std::set<std::pair<bool, std::size_t>> steps;
      for (const Change::Site& site : change->sites)
        steps.emplace(site.steps.newer.has_value(),
                      site.steps.newer ? *site.steps.newer : *site.steps.older);
      if (!bySteps.contains(steps)) groups.push_back(&bySteps[steps]);
      bySteps[steps].push_back(change);
    }

    replaysLeft_ += kFewestReplays / 2;
    std::vector<PixelSet> reaches;
    PixelSet claimed(expected_.size);
    for (const std::vector<Change*>* group : groups) {
      const Change& change = *group->front();
      const bool isGone = !change.sites[0].steps.newer;
      PixelSet& reach = reaches.emplace_back(expected_.size);
      if (groups.size() == 1 || remaining.count() == 0) {
        reach = remaining;
      } else if (isGone || replaysLeft_ == 0) {
        if (!isGone || stepOf(change.sites[0]).box) reach = boxesOf(change, true);
      } else {
        Departures departures = undoingTheRest;
        for (const Change::Site& site : change.sites) departures.leaveOut(stepOf(site));
        reach = PixelSet::differing(replay(departures), undone);
      }
      claimed = claimed | reach;
    }

    std::size_t total = 0;
    std::vector<Claim> claims;
    claims.reserve(groups.size());
    for (std::size_t i = 0; i < groups.size(); ++i) {
      const Change& change = *groups[i]->front();
      const PixelSet own = remaining & (reaches[i] | (boxesOf(change, false) - claimed));
      total += own.count();
      claims.push_back({own, shareOf((own & reaches[i]).count(), reaches[i].count()),
                        !change.sites[0].steps.newer});
    }
    for (std::size_t i = 0; i < groups.size(); ++i) {
      const Claim& claim = claims[i];
      const std::size_t pixels = claim.keptAmong(claims).count();
      for (Change* change : *groups[i]) {
        // Nothing shows where a step that drew to another target reached the picture, once it is
        // gone.
        const bool isUntraced = claim.isGone && !stepOf(change->sites[0]).box;
        change->pixels = pixels;
        change->fit = claim.fit;
        change->isEstimate = (claim.pixels.count() > 0 && total > remaining.count()) ||
                             (isUntraced && groups.size() > 1 && remaining.count() > 0);
      }
    }
  }

  Comparison& comparison_;
  DrawnFrame frame_;
  const Picture& expected_;
  PixelSet differing_;
  std::size_t firstCommand_ = SIZE_MAX;
  std::uint64_t replaysLeft_ = 0;
  std::optional<Experiments> experiments_;
};

}  // namespace

void measureEffects(Comparison& comparison, const DrawnFrame& frame, const Picture& expected) {
  std::vector<Change>& changes = comparison.changes;
  if (const std::size_t unexplained = EffectMeter(comparison, frame, expected).run();
      unexplained > 0)
    changes.push_back({.what = {Topic::Unknown}, .pixels = unexplained});
  std::ranges::stable_sort(changes, [](const Change& a, const Change& b) {
    return std::tie(b.pixels, b.fit, a.followsShader, a.what.topic) <
           std::tie(a.pixels, a.fit, b.followsShader, b.what.topic);
  });
}

}  // namespace rp::snapshot
