#include "lint/suspects.hpp"

#include <set>

#include "shader/source_lines.hpp"

namespace rp::lint {
namespace {

bool mayArise(Hazard hazard, const ir::Instruction& instruction) {
  const ir::Op op = instruction.op;
  if (hazard == Hazard::LevelOfDetail) return op == ir::Op::Texture;
  if (hazard == Hazard::LowPrecision) return instruction.precision != ir::Precision::High;
  if (op == ir::Op::Sin || op == ir::Op::Cos) return hazard == Hazard::Trigonometry;
  return hazard == Hazard::Rounding && (op <= ir::Op::Atan2 || op == ir::Op::Dot);
}

// Each line's place in the order that the shader runs them.
std::map<std::uint32_t, std::size_t> ranksOfLines(const ir::Shader& shader) {
  std::map<std::uint32_t, std::size_t> ranks;
  for (const auto* list : {&shader.perDraw, &shader.body})
    for (const ir::Instruction& instruction : *list)
      ranks.try_emplace(instruction.line, ranks.size() + 1);
  return ranks;
}

std::vector<std::string_view> wordsOf(std::string_view text) {
  constexpr std::string_view kLetters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  std::vector<std::string_view> words;
  text = text.substr(0, text.find("//"));
  for (std::size_t at = text.find_first_of(kLetters); at != std::string_view::npos;
       at = text.find_first_of(kLetters, at + words.back().size()))
    words.push_back(text.substr(at, text.find_first_not_of(kLetters, at) - at));
  return words;
}

// A uniform, a varying or a parameter gets its precision with no instruction at its own line. This
// gives the nearest line above that qualifies a name in `line`, unless the default is to blame.
std::uint32_t declaringLine(std::span<const std::string_view> source, std::uint32_t line) {
  if (line == 0 || line > source.size()) return line;
  const std::vector<std::string_view> used = wordsOf(source[line - 1]);
  std::uint32_t declaring = line;
  for (std::uint32_t number = 1; number < line; ++number) {
    const std::vector<std::string_view> words = wordsOf(source[number - 1]);
    for (std::size_t i = 0; i + 1 < words.size(); ++i) {
      if ((words[i] != "mediump" && words[i] != "lowp") ||
          words[i + 1].find("sampler") != std::string_view::npos)
        continue;
      if (i > 0 && words[i - 1] == "precision" && words[i + 1] == "float") return line;
      if (i + 2 < words.size() && std::ranges::count(used, words[i + 2]) > 0) declaring = number;
    }
  }
  return declaring;
}

class SuspectList {
 public:
  void add(const Site& site, std::size_t firstCommand) {
    const auto [lines, isNewShader] = lines_.try_emplace(site.shader);
    if (isNewShader) lines->second = ir::sourceLines(*site.shader);
    const bool hasText = site.line > 0 && site.line <= lines->second.size();
    const auto [index, isNew] = indices_.try_emplace(
        {site.hazard, site.shader->stage, hasText ? lines->second[site.line - 1] : "",
         hasText ? nullptr : site.shader},
        suspects_.size());
    if (isNew) suspects_.emplace_back();
    Suspect& suspect = suspects_[index->second];
    suspect.sites.push_back(site);
    suspect.firstCommand = std::min(suspect.firstCommand, firstCommand);
  }

  std::vector<Suspect> take() { return std::move(suspects_); }

 private:
  std::map<const ir::Shader*, std::vector<std::string_view>> lines_;
  std::map<std::tuple<Hazard, ir::Stage, std::string_view, const ir::Shader*>, std::size_t>
      indices_;
  std::vector<Suspect> suspects_;
};

}  // namespace

std::vector<Suspect> suspectsSeen(const Tallies& survey, HazardSet hazards) {
  std::map<const ir::Shader*, std::map<std::uint32_t, std::size_t>> ranks;
  std::multimap<std::tuple<std::size_t, ir::Stage, std::size_t, std::uint32_t, Hazard>, Site>
      ordered;
  for (const auto& [site, tally] : survey) {
    if ((setOf(site.hazard) & hazards) == 0 ||
        ((setOf(site.hazard) & kOnBoundaries) != 0 && !tally.coversArea))
      continue;
    if (!ranks.contains(site.shader)) ranks[site.shader] = ranksOfLines(*site.shader);
    ordered.insert({{tally.best->command, site.shader->stage, ranks[site.shader][site.line],
                     site.line, site.hazard},
                    site});
  }
  SuspectList suspects;
  for (const auto& [order, site] : ordered) suspects.add(site, survey.at(site).firstCommand);
  return suspects.take();
}

std::vector<Suspect> suspectsInCode(const cmd::List& list, Hazard hazard) {
  SuspectList suspects;
  std::set<const ir::Shader*> known;
  for (std::size_t index = 0; index < list.commands.size(); ++index) {
    for (const cmd::Stage* stage : cmd::stagesOf(list.commands[index])) {
      const ir::Shader* shader = stage->shader.get();
      if (!known.insert(shader).second) continue;
      std::set<std::uint32_t> lines;
      for (const auto* instructions : {&shader->perDraw, &shader->body}) {
        for (const ir::Instruction& instruction : *instructions) {
          if (mayArise(hazard, instruction) && lines.insert(instruction.line).second)
            suspects.add({hazard, shader, instruction.line}, index);
        }
      }
    }
  }
  return suspects.take();
}

std::uint32_t qualifyingLine(const ir::Shader& shader, std::uint32_t line) {
  const std::vector<std::string_view> source = ir::sourceLines(shader);
  const auto qualifies = [&](std::uint32_t number) {
    const std::string_view text = number > 0 && number <= source.size() ? source[number - 1] : "";
    return text.find("mediump") != std::string_view::npos ||
           text.find("lowp") != std::string_view::npos;
  };
  std::vector<std::uint32_t> origins(shader.registerCount + shader.variables.size());
  for (const auto* list : {&shader.perDraw, &shader.body}) {
    for (const ir::Instruction& instruction : *list) {
      std::uint32_t origin = 0;
      for (const ir::Value operand : instruction.operands)
        origin = std::max(origin, operand ? origins[operand.id] : 0);
      for (int i = 0; instruction.op == ir::Op::Dot && i < 2 * instruction.mode; ++i)
        origin = std::max(origin, origins[shader.dotOperands[instruction.immediate + i].id]);
      if (instruction.op == ir::Op::Store)
        origins[shader.registerCount + instruction.immediate] = origin;
      if (instruction.op == ir::Op::Load)
        origin = origins[shader.registerCount + instruction.immediate];
      const bool isNarrow = instruction.precision != ir::Precision::High;
      if (isNarrow && qualifies(instruction.line)) origin = instruction.line;
      if (isNarrow && instruction.line == line && origin != 0) return origin;
      if (instruction.result)
        origins[instruction.result.id] = isNarrow || instruction.op == ir::Op::Load ? origin : 0;
    }
  }
  return qualifies(line) ? line : declaringLine(source, line);
}

std::string_view textOfLine(const ir::Shader& shader, std::uint32_t line) {
  const std::vector<std::string_view> source = ir::sourceLines(shader);
  return line > 0 && line <= source.size() ? source[line - 1] : "";
}

}  // namespace rp::lint
