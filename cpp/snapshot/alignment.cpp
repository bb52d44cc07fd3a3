#include "snapshot/alignment.hpp"

#include <algorithm>

#include "snapshot/digest.hpp"

namespace rp::snapshot {
namespace {

constexpr std::size_t kUnpaired = SIZE_MAX;
constexpr std::size_t kMostComparisons = 4'000'000;

// A step as digests, which are quick to compare.
struct Traits {
  Action action;
  std::uint64_t whole;
  Digest firstShader;
  Digest lastShader;
  Digest geometry;
  Digest targets;
  std::vector<std::uint64_t> facts;  // sorted
  std::size_t twin = kUnpaired;      // if it and its like in the other frame are each the only one
  std::size_t partner = kUnpaired;

  explicit Traits(const Step& step) : action(step.action), whole(digestOf(step)) {
    if (!step.shaders.empty()) firstShader.add(step.shaders.front());
    if (!step.shaders.empty()) lastShader.add(step.shaders.back());
    for (const auto& [name, value] : step.facts) {
      facts.push_back(Digest().add(name.name).add(value).value());
      // Which attributes are read depends on the shader, so only the primitives count here.
      if (name.topic == Topic::Geometry && (name.name == "primitives" || name.name == "workgroups"))
        geometry.add(value);
      if (name.topic == Topic::Target) targets.add(value);
    }
    std::ranges::sort(facts);
  }
};

float shareOfEqualFacts(const Traits& a, const Traits& b) {
  std::size_t equal = 0;
  for (auto x = a.facts.begin(), y = b.facts.begin(); x != a.facts.end() && y != b.facts.end();) {
    equal += *x == *y ? 1 : 0;
    const bool takesX = *x <= *y;
    if (*y <= *x) ++y;
    if (takesX) ++x;
  }
  return static_cast<float>(equal) /
         static_cast<float>(std::max({a.facts.size(), b.facts.size(), std::size_t{1}}));
}

constexpr float kSameDraw = 9;  // what its shaders, its primitives and its targets give together

// 0 for steps that cannot be the same one.
float likeness(const Traits& a, const Traits& b) {
  if (a.action != b.action) return 0;
  if (a.whole == b.whole) return kSameDraw + 5;
  if (a.twin != kUnpaired || b.twin != kUnpaired) return 0;
  const auto points = [](const Digest& x, const Digest& y, float worth) {
    return x.value() == y.value() ? worth : 0;
  };
  const float identity = points(a.lastShader, b.lastShader, 3) + points(a.geometry, b.geometry, 3);
  if (identity == 0) return 0;
  const float score = identity + points(a.firstShader, b.firstShader, 1) +
                      points(a.targets, b.targets, 2) + 4 * shareOfEqualFacts(a, b);
  return score >= 5 ? score : 0;
}

void findTwins(std::vector<Traits>& older, std::vector<Traits>& newer) {
  std::map<std::uint64_t, std::array<std::vector<std::size_t>, 2>> alike;
  for (std::size_t i = 0; i < older.size(); ++i) alike[older[i].whole][0].push_back(i);
  for (std::size_t i = 0; i < newer.size(); ++i) alike[newer[i].whole][1].push_back(i);
  for (const auto& [digest, sides] : alike) {
    if (sides[0].size() != 1 || sides[1].size() != 1) continue;
    older[sides[0][0]].twin = sides[1][0];
    newer[sides[1][0]].twin = sides[0][0];
  }
}

// Needleman and Wunsch's alignment, within a band about the diagonal if the frames are long.
template <class Pair>
void pairInOrder(std::span<const Traits> older, std::span<const Traits> newer, Pair pair) {
  if (older.empty() || newer.empty()) return;
  const std::size_t width =
      std::min(newer.size(), std::max<std::size_t>(kMostComparisons / older.size(), 16));
  const auto firstColumn = [&](std::size_t row) {
    return static_cast<std::size_t>(std::uint64_t{row} * (newer.size() - width) /
                                    std::max<std::size_t>(older.size() - 1, 1));
  };
  std::vector<float> best(older.size() * width);
  // Of the first `rows` and `columns` steps.
  const auto scoreOf = [&](std::size_t rows, std::size_t columns) {
    if (rows == 0 || columns == 0) return 0.0F;
    const std::size_t first = firstColumn(rows - 1);
    return columns <= first ? 0
                            : best[(rows - 1) * width + std::min(columns - 1 - first, width - 1)];
  };
  for (std::size_t row = 0; row < older.size(); ++row) {
    for (std::size_t i = 0, column = firstColumn(row); i < width; ++i, ++column)
      best[row * width + i] =
          std::max({scoreOf(row, column + 1), scoreOf(row + 1, column),
                    scoreOf(row, column) + likeness(older[row], newer[column])});
  }
  for (std::size_t rows = older.size(), columns = newer.size(); scoreOf(rows, columns) > 0;) {
    if (scoreOf(rows, columns - 1) == scoreOf(rows, columns)) {
      --columns;
    } else if (scoreOf(rows - 1, columns) == scoreOf(rows, columns)) {
      --rows;
    } else {
      --rows;
      --columns;
      pair(rows, columns);
    }
  }
}

// The longest chain of pairs that keeps its order stays in place. `pairs` are in the new order.
void markMoved(std::vector<StepPair>& pairs) {
  std::vector<std::size_t> ends;  // of the best chain of each length
  std::vector<std::size_t> before(pairs.size(), kUnpaired);
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    if (!pairs[i].older) continue;
    pairs[i].moved = true;
    const auto place = std::ranges::lower_bound(ends, pairs[i].older, {},
                                                [&](std::size_t end) { return pairs[end].older; });
    if (place != ends.begin()) before[i] = *(place - 1);
    if (place == ends.end()) {
      ends.push_back(i);
    } else {
      *place = i;
    }
  }
  for (std::size_t i = ends.empty() ? kUnpaired : ends.back(); i != kUnpaired; i = before[i])
    pairs[i].moved = false;
}

}  // namespace

std::vector<StepPair> align(std::span<const Step> olderSteps, std::span<const Step> newerSteps) {
  std::vector<Traits> older(olderSteps.begin(), olderSteps.end());
  std::vector<Traits> newer(newerSteps.begin(), newerSteps.end());
  findTwins(older, newer);
  const auto pair = [&](std::size_t from, std::size_t to) {
    older[from].partner = to;
    newer[to].partner = from;
  };

  // Most frames are the same at both ends.
  const std::size_t shorter = std::min(older.size(), newer.size());
  std::size_t head = 0;
  std::size_t tail = 0;
  for (; head < shorter && older[head].whole == newer[head].whole; ++head) pair(head, head);
  for (; head + tail < shorter && older.rbegin()[tail].whole == newer.rbegin()[tail].whole; ++tail)
    pair(older.size() - 1 - tail, newer.size() - 1 - tail);
  pairInOrder(std::span(older).subspan(head, older.size() - head - tail),
              std::span(newer).subspan(head, newer.size() - head - tail),
              [&](std::size_t from, std::size_t to) { pair(head + from, head + to); });

  // What is left has moved, if it is clearly the same step.
  std::vector<std::size_t> left;
  for (std::size_t from = 0; from < older.size(); ++from) {
    if (older[from].twin != kUnpaired) pair(from, older[from].twin);
    if (older[from].partner == kUnpaired) left.push_back(from);
  }
  std::vector<StepPair> pairs;
  std::size_t comparisons = 0;
  for (std::size_t to = 0; to < newer.size(); ++to) {
    if (newer[to].partner == kUnpaired && !left.empty() && comparisons < kMostComparisons) {
      comparisons += left.size();
      const auto score = [&](std::size_t from) { return likeness(older[from], newer[to]); };
      const auto likest = std::ranges::max_element(left, {}, score);
      if (score(*likest) > kSameDraw) {
        pair(*likest, to);
        left.erase(likest);
      }
    }
    pairs.push_back({.newer = to});
    if (newer[to].partner != kUnpaired) pairs.back().older = newer[to].partner;
  }
  markMoved(pairs);
  for (const std::size_t from : left) pairs.push_back({.older = from});
  return pairs;
}

}  // namespace rp::snapshot
