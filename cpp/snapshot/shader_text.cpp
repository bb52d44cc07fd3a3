#include "snapshot/shader_text.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "shader/source_lines.hpp"
#include "snapshot/digest.hpp"
#include "snapshot/words.hpp"

namespace rp::snapshot {
namespace {

constexpr std::size_t kLongestLineBytes = 200;
constexpr char kDigestMark = '@';  // followed by four digits, which is no line of either language

bool isNameLetter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

template <class Visit>
void forEachName(std::string_view text, Visit visit) {
  for (auto from = text.begin(); from != text.end();) {
    const auto end = std::find_if_not(from, text.end(), isNameLetter);
    if (end != from) visit(std::string_view(from, end));
    from = std::find_if(end, text.end(), isNameLetter);
  }
}

// Each line of the source, without its comments.
std::vector<std::string> codeLines(const ir::Shader& shader) {
  std::vector<std::string> lines;
  bool inComment = false;
  for (const std::string_view line : ir::sourceLines(shader)) {
    std::string code;
    for (std::size_t at = 0; at < line.size(); ++at) {
      const std::string_view two = line.substr(at, 2);
      if (two == (inComment ? "*/" : "/*")) {
        inComment = !inComment;
        ++at;
      } else if (!inComment) {
        if (two == "//") break;
        code += line[at] == '\t' ? ' ' : line[at];
      }
    }
    lines.emplace_back(trimmed(code));
  }
  return lines;
}

// A minified shader has all its statements on one line.
void addPieces(std::string_view line, std::uint32_t number, std::vector<ShaderLine>& lines) {
  while (!line.empty()) {
    const std::size_t end =
        line.size() > kLongestLineBytes ? line.find_first_of(";{") : line.size();
    const std::string_view piece = line.substr(0, end == std::string_view::npos ? end : end + 1);
    std::string text = oneLine(piece, kLongestLineBytes);
    if (piece.size() > kLongestLineBytes) text.append(" #").append(Digest().add(piece).hex());
    if (std::ranges::any_of(text, isNameLetter)) lines.push_back({std::move(text), number});
    line.remove_prefix(piece.size());
  }
}

// Generated shaders number their variables, so one new statement renames all that follow it.
std::string withoutSerialNumbers(std::string_view text) {
  std::string plain;
  bool inName = false;
  for (const char letter : text) {
    const bool isDigit = letter >= '0' && letter <= '9';
    if (!isDigit) inName = isNameLetter(letter);
    if (!isDigit || !inName) plain += letter;
  }
  return plain;
}

bool opensFunction(std::string_view text) {
  return text.ends_with('{') && text.find('(') != std::string_view::npos &&
         !text.starts_with('}') && !text.starts_with("if") && !text.starts_with("else") &&
         !text.starts_with("for") && !text.starts_with("while");
}

bool onlyDeclares(std::string_view text) {
  return opensFunction(text) || text.find_first_of("=(") == std::string_view::npos ||
         text.starts_with('@') || text.starts_with("layout");
}

// For each side, the lines that the other lacks. Where both have the same lines in another order,
// those at which they first part.
template <class KeyOf>
std::array<std::vector<std::size_t>, 2> unmatched(std::array<std::span<const ShaderLine>, 2> sides,
                                                  KeyOf keyOf) {
  std::array<std::vector<std::string>, 2> keys;
  for (int side = 0; side < 2; ++side)
    for (const ShaderLine& line : sides[side]) keys[side].push_back(keyOf(line.text));
  const auto first =
      static_cast<std::size_t>(std::ranges::mismatch(keys[0], keys[1]).in1 - keys[0].begin());
  std::array<std::vector<std::size_t>, 2> lacking;
  for (int side = 0; side < 2; ++side) {
    std::multiset<std::string_view> others(keys[1 - side].begin() + first, keys[1 - side].end());
    for (std::size_t i = first; i < keys[side].size(); ++i) {
      if (!others.extract(keys[side][i])) lacking[side].push_back(i);
    }
  }
  if (lacking[0].empty() && lacking[1].empty() && keys[0] != keys[1]) return {{{first}, {first}}};
  return lacking;
}

std::size_t sharedNames(std::string_view a, std::string_view b) {
  std::set<std::string_view> names;
  forEachName(a, [&](std::string_view name) { names.insert(name); });
  std::size_t shared = 0;
  forEachName(b, [&](std::string_view name) { shared += names.erase(name); });
  return shared;
}

}  // namespace

std::string codeDigest(const ir::Shader& shader) {
  Digest digest;
  for (const auto* list : {&shader.perDraw, &shader.body}) {
    for (const ir::Instruction& each : *list) {
      digest.add(static_cast<std::uint64_t>(each.op) << 16 |
                 static_cast<Word>(each.precision) << 8 | each.mode);
      for (const ir::Value operand : each.operands) digest.add(operand.id);
      if (each.op == ir::Op::Dot) {
        for (int i = 0; i < 2 * each.mode; ++i)
          digest.add(shader.dotOperands[each.immediate + i].id);
      } else if (each.op == ir::Op::Texture) {
        const ir::TextureAccess& access = shader.textureAccesses[each.immediate];
        digest.add(static_cast<Word>(access.action))
            .add(access.textureSlot)
            .add(access.samplerSlot)
            .add(access.gatherChannel);
        for (const int offset : access.offsetTexels) digest.add(offset);
        ir::TextureAccess::forEachOperand(access,
                                          [&](ir::Value operand) { digest.add(operand.id); });
      } else {
        digest.add(each.immediate);
      }
    }
  }
  const auto addPort = [&](const ir::Port& port, bool located) {
    digest.add(static_cast<Word>(port.builtin))
        .add(port.component)
        .add(located ? port.location : 0);
    digest.add(static_cast<Word>(port.interpolate)).add(static_cast<Word>(port.sampleAt));
  };
  for (std::size_t i = 0; i < shader.inputs.size(); ++i) {
    if (shader.inputRegisters[i]) addPort(shader.inputs[i], shader.stage != ir::Stage::Vertex);
  }
  for (const ir::Output& output : shader.outputs) addPort(output.port, true);
  for (const ir::VariableInfo& variable : shader.variables) digest.add(variable.initial);
  for (int axis = 0; axis < 3; ++axis) digest.add(shader.workgroupSize[axis]);
  return digest.add(shader.symbols.positionIsInvariant ? 1 : 0).hex();
}

std::vector<ShaderLine> significantLines(const ir::Shader& shader) {
  const std::vector<std::string> code = codeLines(shader);
  std::multimap<std::string_view, std::size_t> macros;
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (const auto macro = ir::macroOf(code[i])) macros.emplace(macro->first, i);
  }

  std::vector<bool> kept(code.size());
  std::vector<std::size_t> pending;
  pending.reserve(shader.symbols.linesReached.size());
  for (const std::uint32_t line : shader.symbols.linesReached) pending.push_back(line - 1);
  while (!pending.empty()) {
    const std::size_t i = pending.back();
    pending.pop_back();
    if (i >= code.size() || kept[i] || (code[i].starts_with('#') && !ir::macroOf(code[i])))
      continue;
    kept[i] = true;
    const bool goesOn = code[i].starts_with('#')
                            ? code[i].ends_with('\\')
                            : code[i].find_first_of(";{}") == std::string::npos;
    if (goesOn) pending.push_back(i + 1);
    forEachName(code[i], [&](std::string_view name) {
      while (const auto macro = macros.extract(name)) pending.push_back(macro.mapped());
    });
  }

  std::vector<ShaderLine> lines;
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (kept[i]) addPieces(code[i], static_cast<std::uint32_t>(i + 1), lines);
  }
  return lines;
}

std::string lineDigest(std::string_view text) {
  return kDigestMark + std::to_string(Digest().add(text).value() % 9000 + 1000);
}

bool isLineDigest(std::string_view text) {
  return text.size() == 5 && text[0] == kDigestMark && text[1] >= '1' && text[1] <= '9';
}

std::optional<LineChange> firstChange(std::span<const ShaderLine> older,
                                      std::span<const ShaderLine> newer) {
  const bool hasDigests = !older.empty() && isLineDigest(older[0].text);
  auto lacking = unmatched({older, newer}, [&](const std::string& text) {
    if (!hasDigests) return withoutSerialNumbers(text);
    return isLineDigest(text) ? text : lineDigest(text);
  });
  auto& [gone, added] = lacking;
  if (gone.empty() && added.empty() && !hasDigests)
    lacking = unmatched({older, newer}, [](const std::string& text) { return text; });
  if (gone.empty() && added.empty()) return std::nullopt;

  // Functions come before their callers, so where GLSL gains or loses whole ones, the last line is
  // the call. A statement says more than the declaration that came with it.
  const auto startFromLastIfWhole = [](std::vector<std::size_t>& indices,
                                       std::span<const ShaderLine> lines) {
    if (std::ranges::any_of(indices, [&](std::size_t i) { return opensFunction(lines[i].text); }))
      std::ranges::reverse(indices);
  };
  startFromLastIfWhole(gone, older);
  startFromLastIfWhole(added, newer);
  std::ranges::stable_partition(gone, [&](std::size_t i) { return !onlyDeclares(older[i].text); });
  std::ranges::stable_partition(added, [&](std::size_t i) { return !onlyDeclares(newer[i].text); });
  LineChange change{.count = std::max(gone.size(), added.size())};
  const bool showsAdded = !added.empty() && (gone.empty() || !onlyDeclares(newer[added[0]].text) ||
                                             onlyDeclares(older[gone[0]].text));
  if (showsAdded) change.after = newer[added[0]];
  if (gone.empty() || hasDigests) return change;
  const auto likeness = [&](std::size_t i) {
    return showsAdded ? sharedNames(change.after->text, older[i].text) : 0;
  };
  change.before = older[std::ranges::max(gone, {}, likeness)].text;
  return change;
}

}  // namespace rp::snapshot
