#include "shader/source_lines.hpp"

#include "base/text_lines.hpp"

namespace rp::ir {

std::vector<std::string_view> sourceLines(const Shader& shader) {
  std::vector<std::string_view> lines;
  std::string_view rest = shader.source ? *shader.source : std::string_view();
  while (!rest.empty()) {
    const auto end =
        std::ranges::find_if(rest, [](char letter) { return letter == '\n' || letter == '\r'; });
    lines.emplace_back(rest.begin(), end);
    rest.remove_prefix(lines.back().size());
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest.size()));
  }
  return lines;
}

std::optional<std::pair<std::string_view, std::string_view>> macroOf(std::string_view line) {
  if (!line.starts_with('#')) return std::nullopt;
  line = trimmed(line.substr(1));
  if (!line.starts_with("define")) return std::nullopt;
  line = trimmed(line.substr(6));
  const std::string_view name = line.substr(0, line.find_first_of(" \t("));
  return {{name, trimmed(line.substr(name.size()))}};
}

std::string definitionOf(const Shader& shader, std::string_view name) {
  for (const std::string_view line : sourceLines(shader)) {
    const auto macro = macroOf(trimmed(line));
    if (macro && macro->first == name && !macro->second.empty()) return std::string(macro->second);
  }
  return "";
}

std::string declaredName(const Shader& shader) {
  const std::string name = definitionOf(shader, "SHADER_NAME");
  return name.empty() ? definitionOf(shader, "SHADER_TYPE") : name;
}

std::string labelOf(const cmd::Command& command) {
  std::string label;
  if (const auto* draw = std::get_if<cmd::Draw>(&command)) label = draw->label;
  if (const auto* dispatch = std::get_if<cmd::Dispatch>(&command)) label = dispatch->label;
  for (const cmd::Stage* stage : cmd::stagesOf(command)) {
    if (std::string name = declaredName(*stage->shader); !name.empty()) label = std::move(name);
  }
  return label;
}

}  // namespace rp::ir
