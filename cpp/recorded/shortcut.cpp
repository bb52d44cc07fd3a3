#include "recorded/shortcut.hpp"

namespace rp {
namespace {

// The controls are tried where the canvas has ranges, so one pixel in this many gets them anyway.
constexpr std::size_t kControlSpacing = 251;

bool writesOnlySamples(const cmd::List& list, const cmd::Command& command) {
  const std::vector<cmd::Surface> targets = targetsOf(command);
  const auto* draw = std::get_if<cmd::Draw>(&command);
  return !targets.empty() && list.images[targets[0].image].samples > 1 &&
         (draw == nullptr || !writesMoreThanTargets(*draw));
}

bool isWork(const cmd::Command& command) {
  return !std::holds_alternative<cmd::BeginPass>(command) &&
         !std::holds_alternative<cmd::ObserveImage>(command) &&
         !std::holds_alternative<cmd::ObserveBuffer>(command);
}

bool clearsAll(const cmd::Clear& clear) {
  const TexelFormat format = clear.surface.format;
  const unsigned all =
      format == TexelFormat::Stencil8 ? 255 : (1U << traitsOf(format).channels) - 1;
  return !clear.scissor && (clear.writeMask & all) == all;
}

}  // namespace

void WantedPixels::include(const WantedPixels& others) {
  if (isAll || others.isNone() || (some && some == others.some)) return;
  if (isNone() || others.isAll) {
    *this = others;
    return;
  }
  const auto both = std::make_shared<std::vector<std::uint8_t>>(some->size());
  std::ranges::transform(*some, *others.some, both->begin(), std::bit_or());
  // Sharing one set saves the next draw this work.
  some = *both == *others.some ? others.some : both;
}

RangeShortcut::RangeShortcut(const cmd::List& list) : list_(&list) {
  for (std::size_t index = 0; index < list.commands.size(); ++index) {
    const cmd::Command& command = list.commands[index];
    const auto note = [&](cmd::ImageId image) { uses_[image].push_back(index); };
    forEachImageRead(command, note);
    if (const auto* draw = std::get_if<cmd::Draw>(&command)) {
      for (const cmd::Surface& target : targetsOf(*draw)) note(target.image);
    } else if (const auto* clear = std::get_if<cmd::Clear>(&command)) {
      if (clearsAll(*clear)) note(clear->surface.image);
    } else if (const auto* observed = std::get_if<cmd::ObserveImage>(&command)) {
      note(observed->image);
    }
  }
}

bool RangeShortcut::isUsedFrom(cmd::ImageId image, std::size_t command) const {
  const auto uses = uses_.find(image);
  if (uses == uses_.end()) return false;
  const auto next = std::ranges::lower_bound(uses->second, command);
  return next != uses->second.end() &&
         !(std::holds_alternative<cmd::Clear>(list_->commands[*next]) &&
           list_->images[image].size.z == 1);
}

WantedPixels& RangeShortcut::wantedOf(const cmd::Surface& surface) {
  const auto [entry, isNew] = wanted_.try_emplace({surface.image, surface.layer});
  if (wantedWhole_.contains(surface.image) || (isNew && isUsedFrom(surface.image, nextWork_)))
    entry->second.isAll = true;
  return entry->second;
}

std::vector<RangeShortcut::Step> RangeShortcut::plan(std::span<const cmd::Command> work,
                                                     const Replays& replays) {
  std::vector<Step> steps;
  const auto clearWayFor = [&](const cmd::Command& command) {
    if (waiting_.resources.mayBeOvertakenBy(command)) return;
    for (const cmd::Command* waited : std::exchange(waiting_, {}).commands)
      steps.push_back({waited});
  };
  for (const cmd::Command& command : work) {
    if (writesOnlySamples(*list_, command)) {
      waiting_.commands.push_back(&command);
      waiting_.resources.hold(command);
    } else {
      clearWayFor(command);
      steps.push_back({&command});
    }
  }

  wanted_.clear();
  nextWork_ = work.data() - list_->commands.data() + work.size();
  // The device's texels then replace ours, so later work needs no more of an observed layer.
  for (; nextWork_ < list_->commands.size() && !isWork(list_->commands[nextWork_]); ++nextWork_) {
    clearWayFor(list_->commands[nextWork_]);
    const auto* observed = std::get_if<cmd::ObserveImage>(&list_->commands[nextWork_]);
    if (observed == nullptr) continue;
    std::vector<std::uint8_t> differing = ObservedLayer(*observed, replays).differing();
    for (std::size_t pixel = 0; observed->image == list_->canvas && pixel < differing.size();
         pixel += kControlSpacing)
      differing[pixel] = 1;
    WantedPixels& wanted = wanted_[{observed->image, observed->layer}];
    if (std::ranges::find(differing, 1) != differing.end())
      wanted.include({.some = std::make_shared<std::vector<std::uint8_t>>(std::move(differing))});
  }
  wantedWhole_ = waiting_.resources.images();
  ofCanvas_ = wantedOf({list_->canvas});
  for (Step& step : std::views::reverse(steps)) step.wanted = followBack(*step.command);
  return steps;
}

WantedPixels RangeShortcut::followBack(const cmd::Command& command) {
  if (const auto* draw = std::get_if<cmd::Draw>(&command)) return followBack(*draw);
  const auto* blit = std::get_if<cmd::Blit>(&command);
  if (blit != nullptr && blit->fromCorners == blit->toCorners &&
      list_->images[blit->from.image].size == list_->images[blit->to.image].size) {
    WantedPixels wanted = wantedOf(blit->to);
    wantedOf(blit->from).include(wanted);
    return wanted;
  }
  forEachImageRead(command, [&](cmd::ImageId image) { wantedWhole_.insert(image); });
  return {.isAll = true};
}

// A pixel of any target may depend on the same pixel of the others, through a test.
WantedPixels RangeShortcut::followBack(const cmd::Draw& draw) {
  const std::vector<cmd::Surface> targets = targetsOf(draw);
  const auto sizeOf = [&](const cmd::Surface& each) { return list_->images[each.image].size; };
  WantedPixels wanted{.isAll = writesMoreThanTargets(draw)};
  for (const cmd::Surface& target : targets) {
    if (glm::ivec2(sizeOf(target)) != glm::ivec2(sizeOf(targets[0]))) wanted.isAll = true;
    wanted.include(wantedOf(target));
  }
  if (wanted.isNone()) return wanted;
  for (const cmd::Surface& target : targets) wantedOf(target) = wanted;
  for (const cmd::Stage* stage : {&draw.vertex, &draw.fragment}) {
    for (const cmd::TextureView& view : stage->bindings.textures)
      wantedWhole_.insert(view.levels.begin(), view.levels.end());
  }
  return wanted;
}

}  // namespace rp
