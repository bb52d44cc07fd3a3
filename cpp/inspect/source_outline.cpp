#include "inspect/source_outline.hpp"

#include <algorithm>
#include <cctype>
#include <ranges>

#include "base/text_lines.hpp"
#include "shader/source_lines.hpp"

namespace rp::inspect {
namespace {

bool isOfName(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' ||
         static_cast<unsigned char>(letter) >= 0x80;
}

// Takes the next name or sign from a line, past comments. It is empty at the end.
std::string_view nextToken(std::string_view& rest, bool& inComment) {
  while (!(rest = trimmed(rest)).empty()) {
    if (!inComment && rest.starts_with("//")) break;
    if (inComment || rest.starts_with("/*")) {
      const std::size_t end = rest.find("*/", inComment ? 0 : 2);
      inComment = end == std::string_view::npos;
      if (inComment) break;
      rest.remove_prefix(end + 2);
      continue;
    }
    const auto name =
        static_cast<std::size_t>(std::ranges::find_if_not(rest, isOfName) - rest.begin());
    const std::string_view token = rest.substr(0, std::max<std::size_t>(name, 1));
    rest.remove_prefix(token.size());
    return token;
  }
  return {};
}

}  // namespace

// Branches of the preprocessor may each open the same brace, so braces are not counted. A function
// begins where a type or `fn`, a name and a bracket follow one another, as no statement has them.
SourceOutline::SourceOutline(const ir::Shader& shader) : compiled_(shader.symbols.linesReached) {
  std::string_view function;
  std::array<std::string_view, 2> last{};  // the two tokens before, the later one first
  bool inComment = false;
  for (std::string_view rest : ir::sourceLines(shader)) {
    Line& line = lines_.emplace_back();
    if (!inComment && trimmed(rest).starts_with('#')) rest = {};
    for (std::string_view token; !(token = nextToken(rest, inComment)).empty();
         last = {token, last[0]}) {
      line.returns = line.returns || token == "return";
      if (token != "(" || last[0].empty() || !isOfName(last[0][0])) continue;
      const bool declares = !last[1].empty() && isOfName(last[1][0]) && last[1] != "return" &&
                            last[1] != "else" && last[1] != "if" && last[1] != "while" &&
                            last[1] != "switch" && last[1] != "do" && last[1] != "case";
      if (declares) {
        function = last[0];
      } else {
        line.called.insert(last[0]);
      }
    }
    line.function = function;
  }
  std::erase_if(compiled_, [&](std::uint32_t line) { return line == 0 || line > lines_.size(); });
}

std::string_view SourceOutline::functionAt(std::uint32_t line) const {
  return line > 0 && line <= lines_.size() ? lines_[line - 1].function : std::string_view();
}

bool SourceOutline::returnsAt(std::uint32_t line) const {
  return line > 0 && line <= lines_.size() && lines_[line - 1].returns;
}

bool SourceOutline::calls(std::uint32_t line, std::string_view function) const {
  if (line == 0 || line > lines_.size()) return false;
  std::set<std::string_view> reached = lines_[line - 1].called;
  // A function is declared before its callers in GLSL, but need not be in WGSL.
  for (std::size_t known = 0; known != reached.size() && !reached.contains(function);) {
    known = reached.size();
    for (const std::uint32_t each : std::views::reverse(compiled_)) {
      const Line& other = lines_[each - 1];
      if (reached.contains(other.function))
        reached.insert(other.called.begin(), other.called.end());
    }
  }
  return reached.contains(function);
}

std::vector<std::uint32_t> SourceOutline::callersOf(std::string_view function) const {
  std::vector<std::uint32_t> callers;
  std::ranges::copy_if(compiled_, std::back_inserter(callers), [&](std::uint32_t line) {
    return lines_[line - 1].called.contains(function);
  });
  return callers;
}

}  // namespace rp::inspect
