#include "replay/machine.hpp"

#include "replay/deferred_draws.hpp"
#include "texture/transfer.hpp"

namespace rp {

Machine::Machine(const cmd::List& list, const Device& device, Domain domain, Pace pace)
    : device_(device), memory_(list, domain, pace), lastDraws_(list.images.size()) {
  device_.raster.api = list.api;
}

Footprint Machine::run(const cmd::Command& command, std::span<const std::uint8_t> wantedPixels,
                       WorkObserver* observer) {
  ImageDigests digests;
  const Footprint footprint = runAtOnce(command, wantedPixels, observer, digests);
  triangleCount_ += footprint.triangles;
  return footprint;
}

Footprint Machine::runAtOnce(const cmd::Command& command,
                             std::span<const std::uint8_t> wantedPixels, WorkObserver* observer,
                             ImageDigests& digests) {
  Footprint footprint;
  std::visit(
      [&]<class Command>(const Command& each) {
        if constexpr (std::is_same_v<Command, cmd::Draw>) {
          DrawOptions options = optionsOfNext(each);
          options.wantedPixels = wantedPixels;
          options.observer = observer;
          footprint = drawOrRestore(each, options, digests);
        } else if constexpr (std::is_same_v<Command, cmd::Dispatch>) {
          footprint = runDispatch(each, memory_, device_, observer);
        } else if constexpr (requires { transfer(each, memory_, device_); }) {
          transfer(each, memory_, device_);
          if constexpr (requires { noteWritten(each); }) noteWritten(each);
        }
      },
      command);
  return footprint;
}

std::vector<Footprint> Machine::runAll(std::span<const cmd::Command> commands) {
  std::vector<Footprint> footprints(commands.size());
  ImageDigests digests;
  DeferredDraws deferred(memory_, device_);
  for (std::size_t index = 0; index < commands.size(); ++index) {
    const cmd::Command& command = commands[index];
    const auto* draw = std::get_if<cmd::Draw>(&command);
    if (memory_.isQuick() && DeferredDraws::suits(command) &&
        !isFilterPass(*draw, memory_.list().canvas)) {
      deferred.add(command, optionsOfNext(*draw), footprints[index]);
    } else {
      deferred.clearWayFor(command);
      footprints[index] = runAtOnce(command, {}, nullptr, digests);
    }
    digests.forgetWrittenBy(command);
  }
  deferred.endSeries();
  for (const Footprint& footprint : footprints) triangleCount_ += footprint.triangles;
  return footprints;
}

std::span<std::uint32_t> Machine::lastDrawsOf(const cmd::Surface& surface) {
  const glm::ivec3 size = memory_.image(surface).image->size;
  const std::size_t pixels = static_cast<std::size_t>(size.x) * size.y;
  lastDraws_[surface.image].resize(pixels * size.z, kNoDraw);
  return std::span(lastDraws_[surface.image]).subspan(pixels * surface.layer, pixels);
}

DrawOptions Machine::optionsOfNext(const cmd::Draw& draw) {
  DrawOptions options{.index = drawCount_++};
  const auto watch = [&](const cmd::Surface& surface) {
    if (keepsLastDraws_)
      options.notes.push_back({lastDrawsOf(surface), memory_.image(surface).image->size.x});
  };
  for (const cmd::ColorTarget& target : draw.colors) {
    if (target.writeMask != 0) watch(target.surface);
  }
  if (draw.depth && draw.depth->write) watch(draw.depth->surface);
  return options;
}

Footprint Machine::drawOrRestore(const cmd::Draw& draw, const DrawOptions& options,
                                 ImageDigests& digests) {
  // A look takes a digest of the textures, which many small draws would not repay.
  constexpr int kMostFruitlessLooks = 16;
  std::optional<CachedDraw> cached;
  if (fruitlessLooks_ < kMostFruitlessLooks)
    cached = CachedDraw::of(draw, memory_, device_, options, digests);
  if (!cached) return runDraw(draw, memory_, device_, options);
  if (const std::optional<Footprint> restored = cached->restore()) return *restored;
  const Footprint footprint = runDraw(draw, memory_, device_, options);
  fruitlessLooks_ = cached->save(footprint) ? 0 : fruitlessLooks_ + 1;
  return footprint;
}

void Machine::noteWritten(const cmd::Clear& clear) {
  if (!clear.scissor && !lastDraws_[clear.surface.image].empty())
    std::ranges::fill(lastDrawsOf(clear.surface), kNoDraw);
}

// Only a resolve, or another copy of a whole image in place, is followed.
void Machine::noteWritten(const cmd::Blit& blit) {
  if (lastDraws_[blit.from.image].empty() || blit.fromCorners != blit.toCorners ||
      blit.from.image == blit.to.image)
    return;
  const std::span from = lastDrawsOf(blit.from);
  const std::span to = lastDrawsOf(blit.to);
  if (from.size() == to.size()) std::ranges::copy(from, to.begin());
}

}  // namespace rp
