#include "replay/machine.hpp"

#include "replay/draw_cache.hpp"
#include "texture/transfer.hpp"

namespace rp {

Machine::Machine(const cmd::List& list, const Device& device, Domain domain, Pace pace)
    : device_(device), memory_(list, domain, pace), lastDraws_(list.images.size()) {
  device_.raster.api = list.api;
}

Footprint Machine::run(const cmd::Command& command, std::span<const std::uint8_t> wantedPixels,
                       WorkObserver* observer) {
  Footprint footprint;
  std::visit(
      [&]<class Command>(const Command& each) {
        if constexpr (std::is_same_v<Command, cmd::Draw>) {
          footprint = draw(each, wantedPixels, observer);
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

void Machine::runAll() {
  for (const cmd::Command& command : memory_.list().commands) run(command);
}

std::span<std::uint32_t> Machine::lastDrawsOf(const cmd::Surface& surface) {
  const glm::ivec3 size = memory_.image(surface).image->size;
  const std::size_t pixels = static_cast<std::size_t>(size.x) * size.y;
  lastDraws_[surface.image].resize(pixels * size.z, kNoDraw);
  return std::span(lastDraws_[surface.image]).subspan(pixels * surface.layer, pixels);
}

Footprint Machine::draw(const cmd::Draw& draw, std::span<const std::uint8_t> wantedPixels,
                        WorkObserver* observer) {
  DrawOptions options{.wantedPixels = wantedPixels, .observer = observer, .index = drawCount_++};
  const auto watch = [&](const cmd::Surface& surface) {
    if (keepsLastDraws_)
      options.notes.push_back({lastDrawsOf(surface), memory_.image(surface).image->size.x});
  };
  for (const cmd::ColorTarget& target : draw.colors) {
    if (target.writeMask != 0) watch(target.surface);
  }
  if (draw.depth && draw.depth->write) watch(draw.depth->surface);
  const Footprint footprint = drawOrRestore(draw, options);
  triangleCount_ += footprint.triangles;
  return footprint;
}

Footprint Machine::drawOrRestore(const cmd::Draw& draw, const DrawOptions& options) {
  // A look takes a digest of the textures, which many small draws would not repay.
  constexpr int kMostFruitlessLooks = 16;
  std::optional<CachedDraw> cached;
  if (fruitlessLooks_ < kMostFruitlessLooks)
    cached = CachedDraw::of(draw, memory_, device_, options);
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
