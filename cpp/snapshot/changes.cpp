#include "snapshot/changes.hpp"

#include "snapshot/shader_text.hpp"
#include "snapshot/words.hpp"

namespace rp::snapshot {
namespace {

// More changes of one name than this, as when the camera moves, are listed as one.
constexpr std::size_t kMostChangesOfOneName = 8;
constexpr std::size_t kMostFoldedNamesShown = 4;

using ShaderTexts = std::map<std::string, std::vector<ShaderLine>>;

bool isSetting(const FactName& name) {
  return name.topic >= Topic::Uniform && name.topic <= Topic::Clear && name.name != "region" &&
         !name.name.ends_with("shader");
}

// Code that is compiled from the same lines is the same shader, even if its uniforms have moved or
// another release compiled it.
void unifyShaders(Summary& older, const ShaderTexts& newer) {
  std::map<std::string, std::string> renamed;
  for (const auto& [key, lines] : older.shaders) {
    if (newer.contains(key)) continue;
    for (const auto& [newKey, newLines] : newer) {
      if (lines.size() == newLines.size() && !older.shaders.contains(newKey) &&
          !firstChange(lines, newLines))
        renamed.try_emplace(key, newKey);
    }
  }
  for (Step& step : older.steps) {
    for (std::string& key : step.shaders) {
      if (renamed.contains(key)) key = renamed[key];
    }
  }
  for (const auto& [key, newKey] : renamed) older.shaders[newKey] = older.shaders[key];
}

class ChangeFinder {
 public:
  ChangeFinder(const Baseline& baseline, const Summary& summary, const Comparison& comparison)
      : baseline_(baseline),
        summary_(summary),
        older_(comparison.older),
        newer_(comparison.newer) {}

  std::vector<Change> run() {
    for (const StepPair& pair : align(older_, newer_)) {
      const std::string& label = (pair.newer ? newer_[*pair.newer] : older_[*pair.older]).label;
      if (!pair.newer) {
        add({{Topic::DrawRemoved, label}, {{pair, label, std::nullopt}}},
            std::to_string(*pair.older));
      } else if (!pair.older) {
        add({{Topic::DrawAdded, label}, {{pair, std::nullopt, label}}, true},
            std::to_string(*pair.newer));
      } else {
        if (pair.moved) add({{Topic::DrawOrder, label}, {{pair}}}, std::to_string(*pair.newer));
        compareFacts(pair, compareShaders(pair));
      }
    }
    return gathered();
  }

 private:
  // Changes with the same name and the same `identity` are one.
  void add(Change change, const std::string& identity) {
    const Topic topic = change.what.topic;
    const bool isWholeStep =
        topic == Topic::DrawRemoved || topic == Topic::DrawAdded || topic == Topic::DrawOrder;
    auto& alike = found_[{{topic, isWholeStep ? "" : change.what.name}, change.canBeUndone}];
    const auto [entry, isNew] = alike.try_emplace(identity, change);
    if (!isNew) entry->second.sites.push_back(change.sites[0]);
  }

  std::vector<Change> gathered() {
    std::vector<Change> changes;
    for (auto& [name, alike] : found_) {
      const bool merges = alike.size() > kMostChangesOfOneName;
      const std::size_t first = changes.size();
      for (auto& [identity, change] : alike) {
        if (merges && changes.size() > first) {
          changes.back().sites.insert(changes.back().sites.end(), change.sites.begin(),
                                      change.sites.end());
        } else {
          changes.push_back(std::move(change));
        }
      }
    }
    return changes;
  }

  bool compareShaders(const StepPair& pair) {
    const std::vector<std::string>& before = older_[*pair.older].shaders;
    const std::vector<std::string>& after = newer_[*pair.newer].shaders;
    bool changed = false;
    for (std::size_t i = 0; i < std::max(before.size(), after.size()); ++i) {
      const std::pair keys(i < before.size() ? before[i] : "", i < after.size() ? after[i] : "");
      if (keys.first == keys.second) continue;
      const auto [known, isNew] = lineChanges_.try_emplace(keys);
      if (isNew) known->second = lineChangeOf(keys.first, keys.second);
      const std::optional<LineChange>& lines = known->second;
      if (!lines) continue;
      const char* stage = newer_[*pair.newer].action == Action::Dispatch
                              ? "compute"
                              : (i == 0 ? "vertex" : "fragment");
      Change change{.what = {Topic::Shader, stage},
                    .sites = {{pair, lines->before}},
                    .lineCount = lines->count};
      if (lines->after)
        std::tie(change.sites[0].after, change.line) =
            std::pair(lines->after->text, lines->after->number);
      const std::string identity =
          lines->before.value_or("") + "\n" + change.sites[0].after.value_or("");
      add(std::move(change), identity);
      changed = true;
    }
    return changed;
  }

  std::optional<LineChange> lineChangeOf(const std::string& before,
                                         const std::string& after) const {
    const auto older = baseline_.summary.shaders.find(before);
    const auto newer = summary_.shaders.find(after);
    if (older == baseline_.summary.shaders.end() || newer == summary_.shaders.end())
      return LineChange{};
    return firstChange(older->second, newer->second);
  }

  void compareFacts(const StepPair& pair, bool shaderChanged) {
    Facts before = older_[*pair.older].facts;
    const Facts& after = newer_[*pair.newer].facts;
    if (!shaderChanged) followRenaming(before, after);
    const auto note = [&](FactName name, std::optional<std::string> old,
                          std::optional<std::string> now) {
      // A shader that reads other uniforms or attributes has been listed already.
      const bool comesAndGoes = name.topic == Topic::Uniform || name.topic == Topic::Geometry ||
                                name.topic == Topic::Sampler;
      if (old == now || (shaderChanged && comesAndGoes && (!old || !now))) return;
      const bool follows = shaderChanged && name.topic == Topic::Uniform && namesAreSerial(name);
      const bool canBeUndone = isSetting(name) && old && now && !old->starts_with('#') &&
                               !now->starts_with('#') && !follows;
      if (name.topic == Topic::Folded) name.name = foldedNames(newer_[*pair.newer]);
      const std::string identity = old.value_or("") + "\n" + now.value_or("");
      add({std::move(name), {{pair, std::move(old), std::move(now)}}, canBeUndone, follows},
          identity);
    };
    for (const auto& [name, value] : after) {
      const auto old = before.extract(name);
      note(name, old ? std::optional(old.mapped()) : std::nullopt, value);
    }
    for (const auto& [name, value] : before) note(name, value, std::nullopt);
  }

  // In another shader, a generated name such as `uniform3` may stand for something else.
  static bool namesAreSerial(const FactName& name) {
    return !name.name.empty() && name.name.back() >= '0' && name.name.back() <= '9';
  }

  // The same code under other names: what is gone takes the place of what is new, value for value
  // and then in order.
  static void followRenaming(Facts& before, const Facts& after) {
    for (const bool byValue : {true, false}) {
      for (const auto& [name, value] : after) {
        if (before.contains(name) || (name.topic > Topic::Sampler && name.topic != Topic::Texture &&
                                      name.topic != Topic::Geometry))
          continue;
        const auto gone = std::ranges::find_if(before, [&](const auto& fact) {
          return fact.first.topic == name.topic && !after.contains(fact.first) &&
                 (!byValue || fact.second == value);
        });
        if (gone != before.end()) before[name] = before.extract(gone).mapped();
      }
    }
  }

  std::string foldedNames(const Step& step) const {
    std::vector<std::string> names;
    const auto whole =
        std::ranges::lower_bound(summary_.steps, step.firstCommand, {}, &Step::firstCommand);
    for (const auto& [name, value] : whole->facts) {
      if (baseline_.abridgement.folded.contains(name)) names.push_back(name.name);
    }
    return names.size() <= kMostFoldedNamesShown ? join(names, ", ") : "";
  }

  const Baseline& baseline_;
  const Summary& summary_;
  const std::vector<Step>& older_;
  const std::vector<Step>& newer_;
  std::map<std::pair<FactName, bool>, std::map<std::string, Change>> found_;
  std::map<std::pair<std::string, std::string>, std::optional<LineChange>> lineChanges_;
};

}  // namespace

Comparison::Comparison(Baseline baseline, const Summary& summary) {
  unifyShaders(baseline.summary, summary.shaders);
  older = std::move(baseline.summary.steps);
  newer = abridged(summary.steps, baseline.abridgement);
  changes = ChangeFinder(baseline, summary, *this).run();
}

}  // namespace rp::snapshot
