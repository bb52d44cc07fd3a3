// What CommandWatch gives to the cache of draws, and takes from it.

#include "lint/command_watch.hpp"

namespace rp::lint {
namespace {

// Visits each number of a tally, but for its commands and its sighting's values.
template <class AnyTally, class AnySighting, class Visit>
void forEachNumber(AnyTally& tally, AnySighting& sighting, Visit visit) {
  auto& [best, hits, chances, wholeQuads, coversArea, firstCommand] = tally;
  auto& [command, pixel, values, line, isInFocus, isBorderline, severity] = sighting;
  std::apply(
      [&](auto&... numbers) { (visit(numbers), ...); },
      std::tie(hits, chances, wholeQuads, coversArea, line, isInFocus, isBorderline, severity));
}

}  // namespace

std::optional<std::string> CommandWatch::cacheKey() const {
  if (draw_ == nullptr || depth_) return std::nullopt;
  const auto& [surveys, changed, variant, focus] = *scope_.plan;
  std::string key;
  const auto add = [&](auto number) { key.append(std::to_string(number)).push_back(' '); };
  for (const int number :
       {int{surveys}, variant, int{focus.empty()}, int{scope_.drawsAtCanvasSize}})
    add(number);
  for (const cmd::Stage* stage : {&draw_->vertex, &draw_->fragment}) {
    const ir::Shader& shader = *stage->shader;
    if (!shader.source) return std::nullopt;
    add(shader.source->size());
    key.append(*shader.source);
    add(scope_.plan->linesOf(&shader).size());
    std::ranges::for_each(scope_.plan->linesOf(&shader), add);
  }
  if (scope_.drawsAtCanvasSize) key.append(focus.begin(), focus.end());
  return key;
}

std::vector<double> CommandWatch::learnt() const {
  std::vector<double> numbers;
  const auto add = [&](auto number) { numbers.push_back(static_cast<double>(number)); };
  for (const auto& [site, tally] : scope_.tallies) {
    if (!tally.best) continue;
    add(site.hazard);
    add(site.shader == draw_->vertex.shader.get());
    add(site.line);
    forEachNumber(tally, *tally.best, add);
    add(tally.best->pixel.value_or(glm::ivec2(-1)).x);
    add(tally.best->pixel.value_or(glm::ivec2(-1)).y);
    add(tally.best->values.size());
    std::ranges::for_each(tally.best->values, add);
  }
  return numbers;
}

void CommandWatch::relearn(std::span<const double> learnt) {
  auto next = learnt.begin();
  const auto take = [&]<class Number>(Number& number) { number = static_cast<Number>(*next++); };
  while (next != learnt.end()) {
    Site site{static_cast<Hazard>(static_cast<int>(*next++))};
    site.shader = (*next++ != 0 ? draw_->vertex : draw_->fragment).shader.get();
    take(site.line);
    Tally& tally = scope_.tallies[site];
    Sighting& sighting = tally.best.emplace(Sighting{scope_.command});
    tally.firstCommand = scope_.command;
    forEachNumber(tally, sighting, take);
    glm::ivec2 pixel;
    take(pixel.x);
    take(pixel.y);
    if (pixel.x >= 0) sighting.pixel = pixel;
    sighting.values.resize(static_cast<std::size_t>(*next++));
    std::ranges::for_each(sighting.values, take);
  }
}

}  // namespace rp::lint
