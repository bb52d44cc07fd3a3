#include "snapshot/baseline.hpp"
#include "snapshot/shader_text.hpp"
#include "snapshot/words.hpp"

namespace rp::snapshot {
namespace {

using ShaderDetail = Abridgement::ShaderDetail;

constexpr std::size_t kShadersShareBytes = 50'000;  // which the steps cannot take from them
constexpr std::size_t kMostFoldedNames = 48;
constexpr std::size_t kLeastRepeatedLines = 3;
constexpr std::size_t kDigestsPerLine = 16;

template <class... Pieces>
void addLine(std::string& text, const Pieces&... pieces) {
  (text.append(pieces), ...);
  text.erase(text.find_last_not_of(' ') + 1);
  text += '\n';
}

std::string headOf(const Baseline& baseline) {
  std::string text;
  addLine(text, "rasterproof baseline ", std::to_string(kBaselineFormatVersion));
  addLine(text, "canonical-device ", std::to_string(baseline.canonicalDevice));
  addLine(text, "picture ", baseline.picture);
  if (!baseline.overbright.empty()) addLine(text, "overbright ", baseline.overbright);
  addLine(text, "frame ", baseline.frame);
  for (const std::string& finding : baseline.findings) addLine(text, "finding ", finding);

  const Abridgement& abridgement = baseline.abridgement;
  if (abridgement.shaders != ShaderDetail::Text)
    addLine(text, "shader-detail ", nameOf(abridgement.shaders));
  if (abridgement.foldsAll) addLine(text, "fold-all");
  for (const FactName& name : abridgement.folded)
    addLine(text, "fold ", nameOf(name.topic), " ", name.name);
  if (abridgement.stepsPerRun > 1)
    addLine(text, "steps-per-run ", std::to_string(abridgement.stepsPerRun));
  return text;
}

std::string textOfBox(const PixelBox& box) {
  if (box.empty()) return "nothing";
  return join({std::to_string(box.min.x), std::to_string(box.min.y), std::to_string(box.max.x),
               std::to_string(box.max.y)},
              " ");
}

struct StepsText {
  std::string text;
  std::map<FactName, std::size_t> bytesByName;
};

// A step lists only the facts in which it differs from the last step with the same shaders. It has
// no number, so that a diff of two baselines shows an inserted draw and nothing else.
StepsText textOfSteps(const std::vector<Step>& steps) {
  StepsText result;
  std::string& text = result.text;
  std::map<std::pair<Action, std::vector<std::string>>, const Facts*> latest;
  const Facts none;
  const Step* previous = nullptr;
  for (const Step& step : steps) {
    if (previous == nullptr || step.pass != previous->pass) addLine(text, "\npass ", step.pass);
    if (step.action == Action::Several) {
      addLine(text, "  several ", std::to_string(step.draws));
    } else if (previous != nullptr && step.action == previous->action &&
               step.shaders == previous->shaders && step.label == previous->label) {
      addLine(text, "  again");
    } else {
      addLine(text, "  ", nameOf(step.action), step.shaders.empty() ? "" : " ",
              join(step.shaders, " "), ": ", step.label);
    }
    if (step.box) addLine(text, "    covers ", textOfBox(*step.box));

    const auto addFact = [&](const FactName& name, std::string_view value) {
      const std::size_t before = text.size();
      addLine(text, "    ", nameOf(name.topic), " ", name.name, " = ", value);
      result.bytesByName[name] += text.size() - before;
    };
    const Facts*& inherited = latest.try_emplace({step.action, step.shaders}, &none).first->second;
    for (const auto& [name, value] : *inherited) {
      if (!step.facts.contains(name)) addFact(name, "");
    }
    for (const auto& [name, value] : step.facts) {
      const auto old = inherited->find(name);
      if (old == inherited->end() || old->second != value) addFact(name, value);
    }
    inherited = &step.facts;
    previous = &step;
  }
  return result;
}

// An engine's shaders share most of their lines, so a run that an earlier one has is referred to.
std::string textOfShaders(const Summary& summary, ShaderDetail detail) {
  std::string text;
  std::set<std::string_view> written;
  std::multimap<std::string_view, std::pair<const std::string*, std::size_t>> placesOfLines;
  const auto write = [&](const std::string& key) {
    const std::vector<ShaderLine>& lines = summary.shaders.at(key);
    addLine(text, "\nshader ", key);
    std::vector<std::string> digests;
    const auto flushDigests = [&] {
      if (!digests.empty()) addLine(text, "  ~ ", join(digests, " "));
      digests.clear();
    };
    std::vector<std::size_t> spelt;
    for (std::size_t at = 0; at < lines.size();) {
      std::pair<const std::string*, std::size_t> best;
      std::size_t longest = 0;
      int tries = 0;
      for (auto [place, end] = placesOfLines.equal_range(lines[at].text);
           place != end && ++tries < 64; ++place) {
        const std::span own = std::span(lines).subspan(at);
        const auto other =
            std::span(summary.shaders.at(*place->second.first)).subspan(place->second.second);
        const auto length = static_cast<std::size_t>(
            std::ranges::mismatch(own, other, {}, &ShaderLine::text, &ShaderLine::text).in1 -
            own.begin());
        if (length > longest) std::tie(best, longest) = std::pair(place->second, length);
      }
      if (longest >= kLeastRepeatedLines) {
        flushDigests();
        addLine(text, "  = ", *best.first, " ", std::to_string(best.second), " ",
                std::to_string(longest));
        at += longest;
        continue;
      }
      if (detail == ShaderDetail::Text) addLine(text, "  | ", lines[at].text);
      if (detail == ShaderDetail::LineDigests) digests.push_back(lineDigest(lines[at].text));
      if (digests.size() == kDigestsPerLine) flushDigests();
      spelt.push_back(at++);
    }
    flushDigests();
    for (const std::size_t at : spelt) placesOfLines.emplace(lines[at].text, std::pair(&key, at));
  };
  for (const Step& step : summary.steps) {
    for (const std::string& key : step.shaders) {
      if (detail != ShaderDetail::None && written.insert(key).second) write(key);
    }
  }
  return text;
}

// Boxes go first, then the facts that take the most room, then all facts, then single steps.
void abridgeFurther(Abridgement& abridgement, const StepsText& steps, std::size_t excessBytes) {
  if (abridgement.keepsBoxes) {
    abridgement.keepsBoxes = false;
  } else if (abridgement.foldsAll) {
    abridgement.stepsPerRun *= 4;
  } else {
    std::multimap<std::size_t, FactName, std::greater<>> largest;
    for (const auto& [name, bytes] : steps.bytesByName) {
      if (name.topic != Topic::Folded) largest.emplace(bytes, name);
    }
    std::size_t savedBytes = 0;
    for (auto next = largest.begin(); next != largest.end() && savedBytes < excessBytes; ++next) {
      savedBytes += next->first;
      abridgement.folded.insert(next->second);
    }
    abridgement.foldsAll = savedBytes < excessBytes || abridgement.folded.size() > kMostFoldedNames;
    if (abridgement.foldsAll) abridgement.folded.clear();
  }
}

}  // namespace

std::string writeBaseline(Baseline baseline) {
  Abridgement& abridgement = baseline.abridgement;
  StepsText steps = textOfSteps(baseline.summary.steps);
  std::string shaders = textOfShaders(baseline.summary, abridgement.shaders);
  for (;;) {
    std::string text = headOf(baseline).append(steps.text).append(shaders).append("\nend\n");
    if (text.size() <= kMaxBaselineBytes) return text;
    if (shaders.size() > kShadersShareBytes) {
      abridgement.shaders = abridgement.shaders == ShaderDetail::Text ? ShaderDetail::LineDigests
                                                                      : ShaderDetail::None;
      shaders = textOfShaders(baseline.summary, abridgement.shaders);
    } else {
      abridgeFurther(abridgement, steps, text.size() - kMaxBaselineBytes);
      steps = textOfSteps(abridged(baseline.summary.steps, abridgement));
    }
  }
}

}  // namespace rp::snapshot
