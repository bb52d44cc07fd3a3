#include "lint/scope.hpp"

#include "recorded/canvas.hpp"

namespace rp::lint {

Notebook::~Notebook() {
  const std::scoped_lock lock(scope_.mutex);
  for (const auto& [site, page] : pages_) scope_.tallies[site].add(page.tally);
}

void Notebook::note(const Site& site, Sighting sighting) {
  Page& page = pages_[site];
  Tally& tally = page.tally;
  sighting.command = scope_.command;
  if (const auto& pixel = sighting.pixel) {
    const int bit = 1 << (pixel->x % 2 + 2 * (pixel->y % 2));
    if (page.quad != *pixel / 2) page.pixelsOfQuad = 0;
    page.quad = *pixel / 2;
    tally.wholeQuads += page.pixelsOfQuad != 15 && (page.pixelsOfQuad | bit) == 15 ? 1 : 0;
    page.pixelsOfQuad |= bit;

    const std::span focus = scope_.plan->focus;
    const glm::ivec2 size(scope_.list->images[scope_.list->canvas].size);
    sighting.isInFocus = !focus.empty() && scope_.drawsAtCanvasSize &&
                         focus[uprightIndex(*scope_.list, size, pixel->y * size.x + pixel->x)] != 0;
  }
  ++tally.hits;
  tally.firstCommand = std::min(tally.firstCommand, scope_.command);
  if (!tally.best || sighting.isBetterThan(*tally.best)) tally.best = std::move(sighting);
}

}  // namespace rp::lint
