// Holds a device's results for a person's function against what the specification allows.

#include <memory>

#include "labs/precision/own_trial.hpp"
#include "labs/precision/studies.hpp"

namespace rp::precision {
namespace {

InputDomain domainOf(const OwnInput& input, const InputRanges& ranges) {
  const std::string& name = ranges.contains(input.name) ? input.name : input.parameter;
  const bool counts = input.numbers == Numbers::Signed || input.numbers == Numbers::Unsigned;
  const Interval range = ranges.contains(name) ? ranges.at(name) : Interval{0, counts ? 255. : 1.};
  const auto require = [&](bool holds, const char* fault) {
    if (!holds) throw InputError("the range of " + name + fault);
  };
  require(!(range.low > range.high), " ends before it starts");
  if (input.numbers != Numbers::Float) {
    const bool isSigned = input.numbers == Numbers::Signed;
    const double most = isSigned ? 0x1p31 - 1 : (counts ? 0x1p32 - 1 : 1);
    require(range.isWithin(isSigned ? -0x1p31 : 0, most) && range.low == std::floor(range.low) &&
                range.high == std::floor(range.high),
            " needs two whole numbers that its type can hold");
    return {range.low, range.high, InputDomain::Spread::Whole};
  }
  require(range.isWithin(-kF32.largest(), kF32.largest()),
          " needs two numbers that an f32 can hold");
  const auto nearest = [](double x) { return double{static_cast<float>(x)}; };
  // Evenly spread inputs would all but miss the small end of a range of many decades.
  const bool decades = nearest(range.low) > 0 && range.high > 1000 * range.low;
  return {nearest(range.low), nearest(range.high),
          decades ? InputDomain::Spread::Binades : InputDomain::Spread::Even};
}

std::vector<InputDomain> domainsOf(const OwnFunction& function, const InputRanges& ranges) {
  const std::vector<OwnInput> inputs = function.inputs();
  for (const auto& named : ranges) {
    const bool used = std::ranges::any_of(inputs, [&](const OwnInput& input) {
      return input.name == named.first || input.parameter == named.first;
    });
    if (!used) throw InputError(inQuotes(named.first) + " has a range, but is not an input");
  }
  std::vector<InputDomain> domains;
  domains.reserve(inputs.size());
  for (const OwnInput& input : inputs) domains.push_back(domainOf(input, ranges));
  return domains;
}

std::vector<std::string> namesIn(const InputRanges& ranges) {
  std::vector<std::string> names;
  names.reserve(ranges.size());
  for (const auto& named : ranges) names.push_back(named.first);
  return names;
}

Json describeInputs(const OwnFunction& function, const std::vector<InputDomain>& domains) {
  Json list = Json::array();
  for (const OwnInput& input : function.inputs()) {
    const InputDomain& domain = domains[list.size()];
    list.push_back({{"name", input.name}, {"low", domain.low}, {"high", domain.high}});
  }
  return list;
}

// Such as `hash(p: vec2f) -> f32`.
std::string signatureOf(const OwnFunction& function) {
  const Language language = function.language;
  const bool wgsl = language == Language::Wgsl;
  std::string list;
  for (const auto& [name, type] : function.parameters) {
    list.append(list.empty() ? "" : ", ").append(wgsl ? name : type.nameIn(language));
    list.append(wgsl ? ": " : " ").append(wgsl ? type.nameIn(language) : name);
  }
  const std::string call = function.name + "(" + list + ")";
  const std::string result = function.result.nameIn(language);
  return wgsl ? call + " -> " + result : result + " " + call;
}

Json judge(const OwnTrial& trial, const Results& results) {
  const ValueType& type = trial.function.result;
  const auto givenFor = [&](const OwnTrial::Case& each) {
    return valueIn(type.numbers, results.bits[4 * each.row + each.component]);
  };
  std::vector<bool> violated(trial.rows.size());
  std::vector<bool> unbounded(trial.rows.size());
  // The case that ranks highest by each measure is shown.
  constexpr std::array kShown = {"outside its interval", "largest error", "largest error in ULP",
                                 "widest interval", "no bound"};
  std::array<std::pair<double, const OwnTrial::Case*>, kShown.size()> highest{};
  highest.fill({-1, nullptr});
  for (const OwnTrial::Case& each : trial.cases) {
    const bool bounded = each.accepted.isBounded();
    const bool violates = !each.accepted.accepts(givenFor(each));
    if (violates) violated[each.row] = true;
    if (!bounded) unbounded[each.row] = true;
    const double error = std::abs(givenFor(each) - each.exact);
    const bool hasUlps =
        type.numbers == Numbers::Float && !kF32.isSubnormal(each.exact) && std::isfinite(error);
    const std::array ranks = {violates ? 0.0 : -1, error,
                              hasUlps ? error / kF32.ulp(each.exact) : -1,
                              bounded ? each.reach() : -1, bounded ? -1 : 0.0};
    for (std::size_t kind = 0; kind < ranks.size(); ++kind) {
      if (ranks[kind] > highest[kind].first) highest[kind] = {ranks[kind], &each};
    }
  }

  Json examples = Json::array();
  for (std::size_t kind = 0; kind < kShown.size(); ++kind) {
    const OwnTrial::Case* each = highest[kind].second;
    if (each == nullptr) continue;
    const Interval accepted = each->accepted;
    examples.push_back(
        {{"why", kShown[kind]},
         {"input", trial.rows[each->row]},
         {"component", type.rows > 1 ? Json(std::string(1, "xyzw"[each->component])) : Json()},
         {"result", reading(givenFor(*each))},
         {"exact", reading(each->exact)},
         {"accepted", accepted.isBounded() ? Json{accepted.low, accepted.high} : Json()}});
  }
  const auto violations = std::ranges::count(violated, true);
  const auto bounded = std::ranges::count(unbounded, false);
  const Json& hazards = trial.portability["hazards"];
  const bool everywhere = bounded > 0 && std::ranges::none_of(hazards, [](const Json& hazard) {
                            return hazard["kind"] == "undefined" || hazard["kind"] == "no-bound";
                          });
  Json entry = {{"verdict", violations > 0 ? "fail" : (everywhere ? "pass" : "not-applicable")},
                {"conforms", violations > 0 || bounded > 0 ? Json(violations == 0) : Json()},
                {"expression", trial.function.text},
                {"signature", signatureOf(trial.function)},
                {"translated", trial.function.translated},
                {"inputs", describeInputs(trial.function, trial.domains)},
                {"samples", trial.rows.size()},
                {"boundedSamples", bounded},
                {"violations", violations},
                {"examples", examples}};
  entry.update(trial.portability);
  return entry;
}

}  // namespace

Json outlineOf(std::string_view text, const InputRanges& ranges) {
  Json outline = {{"refusals", Json::object()}};
  const std::array<OwnVersion, 2> versions = readOwnText(text, namesIn(ranges));
  for (const Language language : allOf<Language>()) {
    const auto& [function, refusal] = versions[static_cast<std::size_t>(language)];
    if (function) {
      outline["inputs"] = describeInputs(*function, domainsOf(*function, ranges));
    } else {
      outline["refusals"][std::string(nameOf(language))] = refusal;
    }
  }
  return outline;
}

Study ownExpression(std::string_view text, const InputRanges& ranges, Language language) {
  const auto [function, refusal] =
      readOwnText(text, namesIn(ranges))[static_cast<std::size_t>(language)];
  if (!function) throw InputError(refusal);
  const auto trial = std::make_shared<const OwnTrial>(*function, domainsOf(*function, ranges));
  const std::vector<OwnInput> inputs = function->inputs();
  const std::size_t rowLength = std::max<std::size_t>(inputs.size(), 1);
  std::vector<float> words(rowLength * trial->rows.size());
  for (std::size_t row = 0; row < trial->rows.size(); ++row) {
    for (std::size_t i = 0; i < inputs.size(); ++i)
      words[row * rowLength + i] = asFloat(wordFor(inputs[i].numbers, trial->rows[row][i]));
  }
  // The rows that fill up the job repeat the first, since zeros might never leave a loop.
  Job job = Job::overSamples({function->call()}, words, static_cast<int>(rowLength));
  for (std::size_t i = words.size(); i < job.inputs.size(); ++i)
    job.inputs[i] = words[i % rowLength];
  job.declarations = function->declarations();
  return {{job},
          [trial](const std::vector<Results>& results) { return judge(*trial, results[0]); }};
}

}  // namespace rp::precision
