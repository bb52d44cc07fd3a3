#include <charconv>

#include "base/error.hpp"
#include "snapshot/baseline.hpp"
#include "snapshot/words.hpp"

namespace rp::snapshot {
namespace {

constexpr std::size_t kLargestTextBytes = 4 * kMaxBaselineBytes;  // as editors may have saved it
constexpr std::size_t kMostEntries = 4'000'000;  // once all references are followed

class BaselineReader {
 public:
  Baseline read(std::string_view text) {
    if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
    if (text.size() > kLargestTextBytes)
      throw InputError("the baseline's text is far larger than any that rasterproof writes");
    const bool endsLinesWithCr = text.find('\n') == std::string_view::npos;
    for (const std::string_view line : split(text, endsLinesWithCr ? "\r" : "\n")) {
      ++lineNumber_;
      rest_ = trimmed(line);
      if (rest_.empty()) continue;
      if (rest_.starts_with("<<<<<<<")) refuse("it has a merge conflict");
      if (hasEnded_) refuse("it goes on after its end");
      if (hasBegun_) {
        readLine();
      } else {
        readFirstLine();
      }
    }
    if (!hasBegun_) throw InputError("the baseline's text is empty");
    if (!hasEnded_) throw InputError("the baseline's text is cut short");
    if (baseline_.canonicalDevice == 0)
      throw InputError("the baseline's text names no canonical device");
    return std::move(baseline_);
  }

 private:
  [[noreturn]] void refuse(const std::string& reason) const {
    throw InputError("line " + std::to_string(lineNumber_) + " of the baseline's text: " + reason);
  }

  std::string_view word() {
    const std::string_view first = rest_.substr(0, rest_.find_first_of(" \t"));
    rest_ = trimmed(rest_.substr(first.size()));
    return first;
  }

  int number() {
    const std::string_view digits = word();
    int value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error != std::errc() || end != digits.data() + digits.size() || value < 0)
      refuse(inQuotes(digits) + " is not a count");
    return value;
  }

  template <class Enum>
  Enum choice(std::string_view name) const {
    if (const auto value = fromName<Enum>(name)) return *value;
    refuse(inQuotes(name) + " is not known");
  }

  void spend(std::size_t entries) {
    entries_ += entries;
    if (entries_ > kMostEntries) refuse("it describes too much");
  }

  void readFirstLine() {
    if (word() != "rasterproof" || word() != "baseline")
      refuse("this is not a rasterproof baseline");
    requireKnown("format", number(), kBaselineFormatVersion);
    baseline_.canonicalDevice = 0;
    hasBegun_ = true;
  }

  void requireKnown(const std::string& what, int version, int latest) const {
    if (version < 1) refuse("versions start at 1");
    if (version > latest)
      throw InputError("the baseline has version " + std::to_string(version) + " of the " + what +
                       ", and this release knows " + std::to_string(latest) +
                       ": upgrade rasterproof");
  }

  void readLine() {
    const std::string_view line = rest_;
    const std::string_view key = word();
    if (readHead(key) || readShader(key)) return;
    const std::size_t equals = rest_.find(" =");
    if (const auto topic = fromName<Topic>(key); topic && equals != std::string_view::npos) {
      const FactName name{*topic, std::string(rest_.substr(0, equals))};
      const std::string_view value = trimmed(rest_.substr(equals + 2));
      step().facts.erase(name);
      if (!value.empty()) step().facts[name] = value;
    } else if (key == "covers") {
      step().box =
          rest_ == "nothing" ? PixelBox{} : PixelBox{{number(), number()}, {number(), number()}};
    } else if (key == "pass") {
      pass_ = rest_;
    } else if (key == "again") {
      beginStep({.action = step().action, .label = step().label, .shaders = step().shaders});
    } else if (key == "several") {
      beginStep({.action = Action::Several, .draws = static_cast<std::size_t>(number())});
    } else if (key == "end") {
      hasEnded_ = true;
    } else {
      const std::size_t colon = std::min(line.find(':'), line.size());
      const std::vector<std::string_view> words = split(line.substr(0, colon), " ");
      beginStep({.action = choice<Action>(words[0]),
                 .label = std::string(trimmed(line.substr(std::min(colon + 1, line.size())))),
                 .shaders = {words.begin() + 1, words.end()}});
    }
  }

  bool readHead(std::string_view key) {
    Abridgement& abridgement = baseline_.abridgement;
    if (key == "canonical-device") {
      baseline_.canonicalDevice = number();
      requireKnown("canonical device", baseline_.canonicalDevice, kCanonicalDeviceVersion);
    } else if (key == "picture") {
      baseline_.picture = rest_;
    } else if (key == "overbright") {
      baseline_.overbright = rest_;
    } else if (key == "frame") {
      baseline_.frame = rest_;
    } else if (key == "finding") {
      baseline_.findings.emplace_back(rest_);
    } else if (key == "shader-detail") {
      abridgement.shaders = choice<Abridgement::ShaderDetail>(rest_);
    } else if (key == "fold-all") {
      abridgement.foldsAll = true;
    } else if (key == "fold") {
      abridgement.folded.insert({choice<Topic>(word()), std::string(rest_)});
    } else if (key == "steps-per-run") {
      abridgement.stepsPerRun = std::max(1, number());
    } else {
      return false;
    }
    return true;
  }

  bool readShader(std::string_view key) {
    auto& shaders = baseline_.summary.shaders;
    if (key == "shader" && rest_.find(" =") == std::string_view::npos) {
      lines_ = &shaders[std::string(rest_)];
    } else if (lines_ != nullptr && key == "|") {
      lines_->push_back({std::string(rest_)});
    } else if (lines_ != nullptr && key == "~") {
      while (!rest_.empty()) lines_->push_back({std::string(word())});
    } else if (lines_ != nullptr && key == "=") {
      const auto earlier = shaders.find(std::string(word()));
      const auto first = static_cast<std::size_t>(number());
      const auto count = static_cast<std::size_t>(number());
      if (earlier == shaders.end() || &earlier->second == lines_ ||
          first + count > earlier->second.size())
        refuse("no earlier shader has these lines");
      spend(count);
      const std::span repeated = std::span(earlier->second).subspan(first, count);
      lines_->insert(lines_->end(), repeated.begin(), repeated.end());
    } else {
      return false;
    }
    return true;
  }

  Step& step() {
    if (baseline_.summary.steps.empty()) refuse("it belongs to no step");
    return baseline_.summary.steps.back();
  }

  void beginStep(Step next) {
    std::vector<Step>& steps = baseline_.summary.steps;
    const auto [latest, isFirst] = latest_.try_emplace({next.action, next.shaders}, steps.size());
    if (!isFirst) next.facts = steps[std::exchange(latest->second, steps.size())].facts;
    spend(next.facts.size());
    next.pass = pass_;
    if (next.action == Action::Draw) next.draws = 1;
    steps.push_back(std::move(next));
  }

  Baseline baseline_;
  int lineNumber_ = 0;
  std::string_view rest_;  // of the line
  bool hasBegun_ = false;
  bool hasEnded_ = false;
  std::string pass_;
  std::vector<ShaderLine>* lines_ = nullptr;
  std::map<std::pair<Action, std::vector<std::string>>, std::size_t> latest_;
  std::size_t entries_ = 0;
};

}  // namespace

Baseline readBaseline(std::string_view text) {
  return BaselineReader().read(text);
}

}  // namespace rp::snapshot
