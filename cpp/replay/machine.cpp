#include "replay/machine.hpp"

#include "texture/transfer.hpp"

namespace rp {

Machine::Machine(const cmd::List& list, const Device& device, Domain domain)
    : device_(device), memory_(list, domain), lastDraws_(list.images.size()) {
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
  std::vector<std::pair<std::span<std::uint32_t>, int>> written;  // with the length of a row
  const auto watch = [&](const cmd::Surface& surface) {
    if (memory_.domain() == Domain::Nominal)
      written.emplace_back(lastDrawsOf(surface), memory_.image(surface).image->size.x);
  };
  for (const cmd::ColorTarget& target : draw.colors) {
    if (target.writeMask != 0) watch(target.surface);
  }
  if (draw.depth && draw.depth->write) watch(draw.depth->surface);
  const auto noteWritten = [&](glm::ivec2 pixel) {
    for (const auto& [draws, columns] : written) draws[pixel.y * columns + pixel.x] = drawCount_;
  };
  const Footprint footprint = runDraw(draw, memory_, device_, wantedPixels, noteWritten, observer);
  triangleCount_ += footprint.triangles;
  ++drawCount_;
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
