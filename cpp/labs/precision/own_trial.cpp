#include "labs/precision/own_trial.hpp"

#include "labs/precision/portability.hpp"
#include "shader/evaluator.hpp"

namespace rp::precision {
namespace {

using Cases = std::vector<OwnTrial::Case>;

constexpr std::size_t kRandomTrialInputs = 4096;
// Of the largest result. A wider range makes a pixel undetermined too.
constexpr double kUselessShare = 8.0 / 255;

double roundedUpToTwoDigits(double x) {
  if (x <= 0) return 0;
  const double unit = std::pow(10.0, std::floor(std::log10(x)) - 1);
  return std::stod(shortNumber((std::floor(x / unit) + 1) * unit));
}

// Each relative part leaves an absolute one to cover the rest. Of a few such pairs, this is the one
// that is tightest for a typical input.
Json toleranceOf(const Cases& smooth, double leastAbsolute) {
  std::vector<double> shares = {0};
  std::vector<double> sizes = {0};
  for (const OwnTrial::Case& each : smooth) {
    if (std::abs(each.exact) < kF32.leastNormal()) continue;
    shares.push_back(each.reach() / std::abs(each.exact));
    sizes.push_back(std::abs(each.exact));
  }
  std::ranges::sort(shares);
  std::ranges::sort(sizes);
  Json best;
  double tightest = kInfinity;
  for (const std::size_t percentile : {0, 50, 90, 99, 100}) {
    const double relative = roundedUpToTwoDigits(shares[(shares.size() - 1) * percentile / 100]);
    double absolute = leastAbsolute;
    for (const OwnTrial::Case& each : smooth)
      absolute = std::max(absolute, each.reach() - relative * std::abs(each.exact));
    const double typical = absolute + relative * sizes[sizes.size() / 2];
    if (typical >= tightest) continue;
    tightest = typical;
    best = {{"absolute", roundedUpToTwoDigits(absolute)}, {"relative", relative}};
  }
  return best;
}

std::vector<BoxResult> resultsAt(RangeRun& run, const std::vector<InputRow>& rows) {
  std::vector<BoxResult> all;
  for (std::size_t first = 0; first < rows.size(); first += kShaderLanes) {
    std::vector<InputBox> boxes(std::min<std::size_t>(kShaderLanes, rows.size() - first));
    for (std::size_t i = 0; i < boxes.size(); ++i)
      std::ranges::transform(rows[first + i], std::back_inserter(boxes[i]), Interval::point);
    const std::vector<BoxResult> results = run.over(boxes, 0);
    if (results.empty()) {
      throw InputError("it runs for more than " + std::to_string(RangeRun::kMostSteps) +
                       " operations on some input; shorten its loops, or narrow the ranges");
    }
    all.insert(all.end(), results.begin(), results.end());
  }
  return all;
}

// The size of each component's largest bounded result.
std::array<double, 4> scalesOf(const std::vector<BoxResult>& results) {
  std::array<double, 4> scales{};
  scales.fill(kF32.leastNormal());
  for (const BoxResult& result : results) {
    for (std::size_t i = 0; i < scales.size(); ++i) {
      const Interval range = result.ranges[i];
      if (range.isBounded()) scales[i] = std::max({scales[i], -range.low, range.high});
    }
  }
  return scales;
}

Json hazardOf(const OwnFunction& function, const Freedom& freedom, const Witness* witness) {
  const Piece* piece = &function.pieceAt(freedom.line);
  // What a macro expands to has the place of the parenthesis that ends its arguments.
  for (int depth = 0; piece != function.pieces.data() && (depth > 0 || piece->text == ")"); --piece)
    depth += piece->text == ")" ? 1 : (piece->text == "(" ? -1 : 0);
  const auto [line, column] = positionOf(function.text, piece->offset);
  const bool ranged =
      witness != nullptr && witness->results.isBounded() && freedom.sort >= Freedom::Sort::Jump;
  return {{"kind", nameOf(freedom.sort)},
          {"line", line},
          {"column", column},
          {"message", inQuotes(function.text.substr(piece->offset, piece->length)) + " " +
                          std::string(freedom.what)},
          {"input", witness != nullptr ? Json(witness->input) : Json()},
          {"results", ranged ? Json{witness->results.low, witness->results.high} : Json()}};
}

Json unplacedHazard(const char* kind, const char* message, Json input, Json results) {
  return {{"kind", kind},       {"line", nullptr},           {"column", nullptr},
          {"message", message}, {"input", std::move(input)}, {"results", std::move(results)}};
}

}  // namespace

OwnTrial::OwnTrial(OwnFunction own, std::vector<InputDomain> ranges)
    : function(std::move(own)),
      domains(std::move(ranges)),
      rows(drawRows(domains, kF32, kRandomTrialInputs)) {
  RangeRun run(function);
  std::vector<BoxResult> results = resultsAt(run, rows);
  const std::vector<InputRow> steepest = steepestInputs(run, domains, scalesOf(results));
  std::ranges::copy(steepest, std::back_inserter(rows));
  std::ranges::copy(resultsAt(run, steepest), std::back_inserter(results));
  const std::vector<std::array<double, 4>> exact = inFloat64(function, rows);
  const FreedomSet unbounded =
      run.freedomsOf(Freedom::Sort::Undefined) | run.freedomsOf(Freedom::Sort::NoBound);
  Cases smooth;
  std::array<double, 4> largest{};
  std::array<double, 4> seams{};
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (int i = 0; i < function.result.rows; ++i) {
      const bool free = (results[row].freedoms & unbounded) != 0;
      const Case& each = cases.emplace_back(
          Case{row, i, exact[row][i], free ? Interval::any() : results[row].ranges[i]});
      if (results[row].freedoms != 0 || !std::isfinite(each.reach())) continue;
      smooth.push_back(each);
      largest[i] = std::max(largest[i], std::abs(each.exact));
      seams[i] = std::max(seams[i], 8 * each.reach());
    }
  }
  // An error that grows near a pole must not hide a jump elsewhere.
  for (std::size_t i = 0; i < seams.size(); ++i) seams[i] = std::min(seams[i], 0x1p-8);

  FreedomSearch search(run, domains, seams);
  for (std::size_t row = 0; row < rows.size(); ++row) search.noteSample(rows[row], results[row]);
  search.search();

  Json hazards = Json::array();
  bool refuted = false;
  for (const auto& [index, witness] : search.found()) {
    hazards.push_back(hazardOf(function, run.freedoms()[index], &witness));
    refuted = refuted || run.freedoms()[index].sort != Freedom::Sort::ExactJump;
  }
  const auto excess = [&](const Case& each) {
    return each.reach() - kUselessShare * largest[each.component] - kF32.leastNormal();
  };
  const auto widest = std::ranges::max_element(smooth, {}, excess);
  if (!refuted && widest != smooth.end() && excess(*widest) > 0) {
    hazards.push_back(unplacedHazard("too-wide", "rounding alone may swamp the result",
                                     rows[widest->row],
                                     {widest->accepted.low, widest->accepted.high}));
    refuted = true;
  }
  forEachLane(search.open(), [&](int index) {
    hazards.push_back(hazardOf(function, run.freedoms()[index], nullptr));
  });
  const bool allBounded = std::ranges::all_of(cases, [&](const Case& each) {
    return each.accepted.isBounded() || results[each.row].freedoms != 0;
  });
  const bool shown = search.open() == 0 && search.finished() && allBounded;
  if (!refuted && !shown && search.open() == 0) {
    hazards.push_back(unplacedHazard("no-bound", "it could not be followed over the whole range",
                                     nullptr, nullptr));
  }
  std::ranges::stable_sort(hazards.get_ref<Json::array_t&>(), [](const Json& a, const Json& b) {
    return std::tie(a["line"], a["column"]) < std::tie(b["line"], b["column"]);
  });
  portability = {
      {"portable", refuted || shown ? Json(!refuted) : Json()},
      {"hazards", hazards},
      {"reassociations", run.reassociations()},
      {"tolerance", !refuted && shown ? toleranceOf(smooth, search.widestSeam()) : Json()}};
}

}  // namespace rp::precision
