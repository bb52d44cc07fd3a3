#include "labs/precision/portability.hpp"

#include "shader/evaluator.hpp"

namespace rp::precision {
namespace {

constexpr std::size_t kSearchSteps = 100'000;
constexpr int kSearchRounds = 4096;
// After these, a range is halved by its count of floats, which comes to an end near zero too.
constexpr int kEvenHalvings = 12;
constexpr std::int64_t kSubnormalCount = 0x7fffff;

// Numbers zero and the normal floats in their order.
std::int64_t rankOfFloat(double x) {
  const std::int64_t bits = wordOf(static_cast<float>(std::abs(x)));
  return std::max<std::int64_t>(bits - kSubnormalCount, 0) * (x < 0 ? -1 : 1);
}

double floatOfRank(std::int64_t rank) {
  if (rank == 0) return 0;
  return std::copysign(asFloat(static_cast<Word>(std::abs(rank) + kSubnormalCount)), rank);
}

double withoutSubnormal(double x) {
  return floatOfRank(rankOfFloat(x));
}

std::optional<double> middleWithin(Interval range, const InputDomain& domain, int halvings) {
  const auto [low, high] = range;
  double middle = std::floor((low + high) / 2);
  if (domain.spread != InputDomain::Spread::Whole) {
    middle = withoutSubnormal((low + high) / 2);
    if (halvings >= kEvenHalvings || middle <= low || middle >= high)
      middle = floatOfRank((rankOfFloat(low) + rankOfFloat(high)) / 2);
  }
  return middle > low && middle < high ? std::optional(middle) : std::nullopt;
}

InputBox wholeBox(const std::vector<InputDomain>& domains) {
  InputBox box;
  box.reserve(domains.size());
  for (const auto& [low, high, spread] : domains) {
    box.push_back(spread == InputDomain::Spread::Whole
                      ? Interval{low, high}
                      : Interval{withoutSubnormal(low), withoutSubnormal(high)});
  }
  return box;
}

// Boxes with a freedom stay wide however small they get, so they compete only with each other.
std::vector<InputBox> widestOf(const std::vector<InputBox>& boxes,
                               const std::vector<BoxResult>& results,
                               const std::array<double, 4>& scales) {
  std::vector<std::pair<double, std::size_t>> byWidth(boxes.size());
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    byWidth[i].second = i;
    for (std::size_t k = 0; k < scales.size(); ++k) {
      const auto [low, high] = results[i].ranges[k];
      byWidth[i].first = std::max(byWidth[i].first, (high - low) / scales[k]);
    }
  }
  std::ranges::sort(byWidth, std::greater());
  std::vector<InputBox> kept;
  std::array<int, 2> counts{};
  for (const auto& [width, i] : byWidth)
    if (++counts[results[i].freedoms != 0 ? 1 : 0] <= kShaderLanes / 4) kept.push_back(boxes[i]);
  return kept;
}

}  // namespace

// A beam search: halve each box along one input, and keep those whose results are widest.
std::vector<InputRow> steepestInputs(RangeRun& run, const std::vector<InputDomain>& domains,
                                     const std::array<double, 4>& scales) {
  std::vector<InputBox> beam = {wholeBox(domains)};
  const std::size_t lastStep = run.steps() + kSearchSteps;
  for (std::size_t round = 0, idle = 0; idle < domains.size() && run.steps() < lastStep; ++round) {
    const std::size_t input = round % domains.size();
    std::vector<InputBox> halves;
    for (const InputBox& box : beam) {
      const std::optional<double> middle =
          middleWithin(box[input], domains[input], static_cast<int>(round / domains.size()));
      halves.push_back(box);
      if (!middle) continue;
      halves.back()[input].high = *middle;
      halves.emplace_back(box)[input].low = *middle;
    }
    idle = halves.size() == beam.size() ? idle + 1 : 0;
    if (idle > 0) continue;
    const std::vector<BoxResult> results = run.over(halves, 0);
    if (results.empty()) break;
    beam = widestOf(halves, results, scales);
  }
  std::vector<InputRow> corners;
  for (const InputBox& box : beam) {
    for (const auto end : {&Interval::low, &Interval::high}) {
      InputRow& row = corners.emplace_back(box.size());
      for (std::size_t i = 0; i < box.size(); ++i)
        row[i] = std::clamp(box[i].*end, domains[i].low, domains[i].high);
    }
  }
  return corners;
}

FreedomSet FreedomSearch::jumps() const {
  return run_.freedomsOf(Freedom::Sort::Jump) | run_.freedomsOf(Freedom::Sort::ExactJump);
}

bool FreedomSearch::isSeam(const BoxResult& result) {
  double widest = 0;
  for (std::size_t i = 0; i < seams_.size(); ++i) {
    const double width = result.ranges[i].high - result.ranges[i].low;
    if (!(width <= seams_[i])) return false;
    widest = std::max(widest, width);
  }
  if ((result.freedoms & run_.freedomsOf(Freedom::Sort::Jump)) != 0)
    widestSeam_ = std::max(widestSeam_, widest);
  return true;
}

void FreedomSearch::confirm(FreedomSet freedoms, const InputBox& box, const BoxResult& result) {
  if ((freedoms & jumps()) != 0 && isSeam(result)) {
    // Every device takes an exact jump alike, so there is no need to look at the rest of it.
    known_ |= freedoms & run_.freedomsOf(Freedom::Sort::ExactJump);
    freedoms &= ~jumps();
  }
  forEachLane(freedoms & ~known_, [&](int index) {
    Witness& witness = found_[index];
    // Of two adjacent floats, the one with the shorter digits.
    for (const auto& [low, high] : box)
      witness.input.push_back(high == 0 || (low != 0 && rankOfFloat(high) % 2 != 0) ? high : low);
    witness.results =
        std::ranges::max(result.ranges, {}, [](Interval x) { return x.high - x.low; });
  });
  known_ |= freedoms;
}

void FreedomSearch::noteSample(const InputRow& row, const BoxResult& result) {
  if (result.freedoms == 0 ||
      std::ranges::any_of(row, [](double x) { return kF32.isSubnormal(x); }))
    return;
  InputBox box(row.size());
  std::ranges::transform(row, box.begin(), Interval::point);
  confirm(result.freedoms, box, result);
}

std::optional<double> FreedomSearch::middleOf(const Part& part, std::size_t input) const {
  return middleWithin(part.box[input], domains_[input], part.halvings[input]);
}

void FreedomSearch::examine(Part part, const BoxResult& result) {
  part.freedoms = result.freedoms & ~known_;
  // Nothing is to blame for it, so the evaluator has given up on a loop.
  if (!result.ranges[0].isBounded() &&
      (result.freedoms & ~run_.freedomsOf(Freedom::Sort::ExactJump)) == 0)
    finished_ = false;
  const FreedomSet rounded = run_.freedomsOf(Freedom::Sort::Jump);
  if (part.freedoms == 0 || ((part.freedoms & ~rounded) == 0 && isSeam(result))) return;

  const auto isSuspect = [&](std::size_t input) { return (result.suspects >> input & 1) != 0; };
  const auto halve = [&](std::size_t input, double endOfFirst, double startOfSecond) {
    ++part.halvings[input];
    waiting_.emplace_back(part).box[input].high = endOfFirst;
    waiting_.emplace_back(part).box[input].low = startOfSecond;
    // The half further from zero is tried first, because it gives the plainer example.
    if (endOfFirst < 0) std::swap(waiting_.back(), waiting_[waiting_.size() - 2]);
  };
  std::optional<std::size_t> chosen;
  for (std::size_t input = 0; input < part.box.size(); ++input) {
    if (isSuspect(input) && middleOf(part, input) &&
        (!chosen || part.halvings[input] < part.halvings[*chosen]))
      chosen = input;
  }
  // The halves share their middle, so that no jump can fall between them.
  if (chosen) return halve(*chosen, *middleOf(part, *chosen), *middleOf(part, *chosen));

  // The other inputs only change how far the result moves, which is tried at one value of each.
  bool narrowed = false;
  for (std::size_t input = 0; input < part.box.size(); ++input) {
    if (!middleOf(part, input)) continue;
    const auto [low, high] = part.box[input];
    const double x = low + (high - low) * (0.58 + 0.011 * static_cast<double>(input));
    part.box[input] = Interval::point(
        domains_[input].spread == InputDomain::Spread::Whole ? std::floor(x) : withoutSubnormal(x));
    narrowed = true;
  }
  if (narrowed) {
    open_ |= part.freedoms;
    return waiting_.push_back(std::move(part));
  }

  // A jump may lie between two floats, but a domain is only left at one.
  for (std::size_t input = 0; input < part.box.size(); ++input) {
    const auto [low, high] = part.box[input];
    const bool whole = domains_[input].spread == InputDomain::Spread::Whole;
    if (low < high && (whole || (isSuspect(input) && (part.freedoms & ~jumps()) != 0)))
      return halve(input, low, high);
  }
  confirm(part.freedoms, part.box, result);
}

void FreedomSearch::search() {
  waiting_.push_back({wholeBox(domains_)});
  const std::size_t lastStep = run_.steps() + kSearchSteps;
  for (int round = 0; round < kSearchRounds && !waiting_.empty() && run_.steps() < lastStep;
       ++round) {
    // The newest parts are the smallest, so the search goes deep before it goes wide.
    const auto first =
        waiting_.end() - std::min<std::ptrdiff_t>(kShaderLanes, std::ssize(waiting_));
    std::vector<Part> parts(first, waiting_.end());
    std::vector<InputBox> boxes(parts.size());
    std::ranges::transform(parts, boxes.begin(), &Part::box);
    const std::vector<BoxResult> results = run_.over(boxes, known_);
    if (results.empty()) {
      finished_ = false;
      break;
    }
    waiting_.erase(first, waiting_.end());
    for (std::size_t i = 0; i < parts.size(); ++i) examine(std::move(parts[i]), results[i]);
  }
  for (const Part& part : waiting_) open_ |= part.freedoms;
}

}  // namespace rp::precision
