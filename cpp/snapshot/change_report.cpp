#include "snapshot/change_report.hpp"

#include <nlohmann/json.hpp>

#include "snapshot/words.hpp"

namespace rp::snapshot {
namespace {

constexpr std::size_t kMostChangesListed = 200;
constexpr std::size_t kLongestVector = 4;
constexpr std::size_t kMostElementsShown = 2;

std::string inCode(std::string_view text) {
  return "`" + std::string(text) + "`";
}

std::string arrow(std::string_view before, std::string_view after) {
  return std::string(before) + " → " + std::string(after);
}

std::string inBrackets(std::string_view words) {
  const std::vector<std::string_view> each = split(words, " ");
  return each.size() == 1 ? std::string(words) : "(" + join({each.begin(), each.end()}, ", ") + ")";
}

std::string numbersChange(std::string_view before, std::string_view after) {
  if (before.starts_with('#') || after.starts_with('#')) return "has other values";
  const std::vector<std::string_view> old = split(before, " ");
  const std::vector<std::string_view> now = split(after, " ");
  if (now.size() <= kLongestVector || old.size() != now.size())
    return arrow(inBrackets(before), inBrackets(after));
  std::vector<std::string> elements;
  for (std::size_t i = 0; i < now.size(); ++i) {
    if (old[i] != now[i])
      elements.push_back(join({"element", std::to_string(i), arrow(old[i], now[i])}, " "));
  }
  const std::size_t more = elements.size() - std::min(elements.size(), kMostElementsShown);
  elements.resize(elements.size() - more);
  return join(elements, ", ") + (more > 0 ? " and " + std::to_string(more) + " more" : "");
}

// Of a part that a fact leaves out.
std::string_view usualValueOf(std::string_view part) {
  return part == "samples" || part == "levels" || part == "anisotropy" ? "1" : "default";
}

// Those that the other text lacks.
std::string ownParts(std::string_view text, std::string_view other) {
  const std::vector<std::string_view> shared = split(other, ", ");
  std::vector<std::string> own;
  for (const std::string_view part : split(text, ", ")) {
    const std::size_t space = std::min(part.find(' '), part.size());
    if (std::ranges::count(shared, part) > 0) continue;
    own.emplace_back(part.substr(0, space + 1)).append(inBrackets(trimmed(part.substr(space))));
  }
  return join(own, ", ");
}

// Of `compare less, write yes` and the like, only the parts that differ.
std::string partsChange(std::string_view before, std::string_view after) {
  const auto isBare = [](std::string_view text) {
    return text.starts_with("off") || text == "incomplete";
  };
  if (isBare(before) != isBare(after))
    return arrow(ownParts(before, after), ownParts(after, before));
  std::map<std::string_view, std::pair<std::string_view, std::string_view>> parts;
  std::vector<std::string_view> order;
  for (const bool isNew : {true, false}) {
    for (const std::string_view part : split(isNew ? after : before, ", ")) {
      const std::string_view name = part.substr(0, part.find(' '));
      const auto [entry, isFirst] = parts.try_emplace(name, usualValueOf(name), usualValueOf(name));
      (isNew ? entry->second.second : entry->second.first) = trimmed(part.substr(name.size()));
      if (isFirst) order.push_back(name);
    }
  }
  std::vector<std::string> texts;
  for (const std::string_view name : order) {
    const auto [old, now] = parts[name];
    if (old == now) continue;
    const bool isDigest = old.starts_with('#') && now.starts_with('#');
    texts.push_back(isDigest
                        ? "other " + std::string(name)
                        : join({std::string(name), arrow(inBrackets(old), inBrackets(now))}, " "));
  }
  return join(texts, ", ");
}

std::string shaderChange(const Change& change) {
  const auto& [steps, before, after] = change.sites[0];
  std::string text = change.what.name + " shader";
  if (after) {
    text += " line " + std::to_string(change.line) +
            (before ? " " + arrow(inCode(*before), inCode(*after)) : " is new: " + inCode(*after));
  } else {
    text += before ? " has lost the line " + inCode(*before) : " changed";
  }
  return change.lineCount > 1 ? text + " and " + counted(change.lineCount - 1, "more line") : text;
}

std::string factChange(const Change& change) {
  const auto& [topic, name] = change.what;
  const auto& [steps, before, after] = change.sites[0];
  const bool isAttribute = topic == Topic::Geometry && name != "primitives" && name != "workgroups";
  const bool isPagesName =
      isAttribute || topic == Topic::Uniform || topic == Topic::Sampler || topic == Topic::Texture;
  const std::string subject = std::string(isAttribute ? "attribute" : nameOf(topic)) + " " +
                              (isPagesName ? inCode(name) : name);
  if (topic == Topic::Clear) return partsChange(before.value_or(""), after.value_or(""));
  if (!before) return subject + " is new (" + *after + ")";
  if (!after) return subject + " is gone (" + *before + ")";
  const bool isNumbers =
      isAttribute || topic == Topic::Uniform || topic == Topic::Shader || name == "workgroups";
  return subject +
         (isNumbers ? " " + numbersChange(*before, *after) : ": " + partsChange(*before, *after));
}

// A uniform's numbers as numbers, and anything else as its text.
Json valueJson(Topic topic, const std::optional<std::string>& text) {
  if (!text) return nullptr;
  if (topic != Topic::Uniform || text->starts_with('#')) return *text;
  Json numbers = Json::array();
  for (const std::string_view word : split(*text, " ")) {
    const double value = std::strtod(std::string(word).c_str(), nullptr);
    numbers.push_back(std::isfinite(value) ? Json(value) : Json(word));
  }
  return numbers.size() == 1 ? numbers[0] : numbers;
}

class ChangeWriter {
 public:
  explicit ChangeWriter(const Comparison& comparison)
      : comparison_(comparison),
        olderDraws_(drawsBefore(comparison.older)),
        newerDraws_(drawsBefore(comparison.newer)) {}

  Json operator()(const Change& change) const {
    const Topic topic = change.what.topic;
    std::string effect = counted(change.pixels, "pixel");
    if (change.isEstimate)
      effect = change.pixels > 0 ? "about " + effect : "no effect that can be told apart";
    Json json = {{"kind", nameOf(topic)},       {"draw", nullptr},       {"name", change.what.name},
                 {"before", nullptr},           {"after", nullptr},      {"pixels", change.pixels},
                 {"exact", !change.isEstimate}, {"draws", Json::array()}};
    if (change.sites.empty()) {
      json["message"] =
          "something that is not listed changed, such as the canvas's alpha mode or which target a "
          "draw reads, " +
          effect;
      return json;
    }
    const Change::Site& site = change.sites[0];
    std::set<std::size_t> draws;
    for (const Change::Site& each : change.sites) {
      if (stepOf(each).draws > 0) draws.insert(drawOf(each));
    }
    if (stepOf(site).draws > 0) json["draw"] = drawOf(site);
    json["draws"] = draws;
    json["before"] = topic == Topic::DrawOrder ? Json(olderDraws_[*site.steps.older])
                                               : valueJson(topic, site.before);
    json["after"] = topic == Topic::DrawOrder ? Json(drawOf(site)) : valueJson(topic, site.after);
    if (change.line > 0) json["line"] = change.line;
    json["message"] = placeOf(change) + whatHappened(change) + ", " + effect;
    return json;
  }

 private:
  static std::vector<std::size_t> drawsBefore(const std::vector<Step>& steps) {
    std::vector<std::size_t> counts{0};
    for (const Step& step : steps) counts.push_back(counts.back() + step.draws);
    return counts;
  }

  const Step& stepOf(const Change::Site& site) const {
    return site.steps.newer ? comparison_.newer[*site.steps.newer]
                            : comparison_.older[*site.steps.older];
  }
  std::size_t drawOf(const Change::Site& site) const {
    return site.steps.newer ? newerDraws_[*site.steps.newer] : olderDraws_[*site.steps.older];
  }

  std::string placeOf(const Change& change) const {
    const Step& step = stepOf(change.sites[0]);
    const std::size_t draw = drawOf(change.sites[0]);
    std::string text =
        "the " + std::string(nameOf(step.action)) + " before draw " + std::to_string(draw);
    if (step.action == Action::Draw || step.draws == 1) text = "draw " + std::to_string(draw);
    if (step.draws > 1)
      text = "draws " + std::to_string(draw) + " to " + std::to_string(draw + step.draws - 1);
    if (!step.label.empty()) text += " (" + step.label + ")";
    return change.sites.size() > 1 ? text + " and " + counted(change.sites.size() - 1, "other")
                                   : text;
  }

  std::string whatHappened(const Change& change) const {
    const Change::Site& site = change.sites[0];
    const Step& step = stepOf(site);
    const bool isOne = change.sites.size() == 1 && step.draws <= 1;
    const auto contents = [&] {
      const auto primitives = step.facts.find({Topic::Geometry, "primitives"});
      std::string text = step.pass.empty() ? "" : ", in the pass " + inCode(step.pass);
      if (primitives == step.facts.end() || !isOne) return text;
      const std::vector<std::string_view> words = split(split(primitives->second, ",")[0], "s ");
      return ": " +
             counted(std::strtoul(std::string(words.back()).c_str(), nullptr, 10), words[0]) + text;
    };
    switch (change.what.topic) {
      case Topic::DrawRemoved: return (isOne ? " is gone" : " are gone") + contents();
      case Topic::DrawAdded: return (isOne ? " is new" : " are new") + contents();
      case Topic::DrawOrder:
        return step.draws == 1 ? ": the order changed, it was draw " +
                                     std::to_string(olderDraws_[*site.steps.older])
                               : ": the order changed";
      case Topic::Folded:
        return ": " +
               (change.what.name.empty() ? "a value" : "a value of " + inCode(change.what.name)) +
               " changed (the baseline is too large to say more)";
      case Topic::Shader:
        if (!change.what.name.starts_with("override")) return ": " + shaderChange(change);
        [[fallthrough]];
      default: return ": " + factChange(change);
    }
  }

  const Comparison& comparison_;
  std::vector<std::size_t> olderDraws_;  // before each step
  std::vector<std::size_t> newerDraws_;
};

}  // namespace

Json changesJson(const Comparison& comparison) {
  const ChangeWriter write(comparison);
  Json changes = Json::array();
  for (const Change& change : std::views::take(comparison.changes, kMostChangesListed))
    changes.push_back(write(change));
  return changes;
}

}  // namespace rp::snapshot
