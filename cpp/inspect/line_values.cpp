#include "inspect/line_values.hpp"

#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "inspect/source_outline.hpp"
#include "inspect/trace_words.hpp"

namespace rp::inspect {
namespace {

using ir::Op;

constexpr std::size_t kMostVisits = 64;  // of one line; the last one is always among them
constexpr std::size_t kMostOperations = 96;

// Steps of one line that follow one another. A loop or a call comes back for another visit.
struct Visit {
  std::uint32_t line = 0;
  bool isPerDraw = false;
  std::vector<std::size_t> steps;
};

bool isStore(Op op) {
  return op == Op::Store || op == Op::StoreIndexed || op == Op::StoreBuffer;
}

class LineTeller {
 public:
  LineTeller(const ir::Shader& shader, const InvocationTrace& trace)
      : shader_(shader), steps_(trace.steps), outline_(shader), uses_(steps_.size()) {
    findVisits();
  }

  Json lines() {
    std::map<std::uint32_t, std::size_t> lastVisits;
    for (std::size_t visit = 0; visit < visits_.size(); ++visit)
      lastVisits[visits_[visit].line] = visit;
    for (std::size_t visit = 0; visit < visits_.size(); ++visit)
      tell(visit, lastVisits[visits_[visit].line] == visit);
    Json all = Json::array();
    for (auto& [line, told] : told_) {
      all.push_back({{"line", line},
                     {"visitCount", told.count},
                     {"visits", std::move(told.visits)},
                     {"perDraw", std::move(told.perDraw)}});
    }
    return all;
  }

  // After `lines`.
  std::set<std::uint32_t> skipped() const {
    std::set<std::uint32_t> lines;
    for (const ir::Instruction& instruction : shader_.body) {
      // What opens or closes a block is not seen as it runs.
      if (instruction.op <= Op::If && instruction.op != Op::Barrier &&
          !told_.contains(instruction.line))
        lines.insert(instruction.line);
    }
    lines.erase(0);
    return lines;
  }

 private:
  struct Uses {
    bool isNeeded = false;
    std::size_t visit = 0;
    bool inOwnLine = false;
    bool elsewhere = false;
  };

  struct Told {
    std::size_t count = 0;
    Json visits = Json::array();
    Json perDraw = Json::array();
  };

  // What runs once for the draw was taken out of its branch, and counts only if this path uses it.
  void findVisits() {
    for (std::size_t index = steps_.size(); index-- > 0;) {
      if (!steps_[index].isPerDraw) uses_[index].isNeeded = true;
      for (const std::size_t source : steps_[index].sources)
        uses_[source].isNeeded = uses_[source].isNeeded || uses_[index].isNeeded;
    }
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      const TracedStep& step = steps_[index];
      if (!uses_[index].isNeeded || step.instruction->op == Op::Constant) continue;
      if (visits_.empty() || !continues(visits_.back(), step))
        visits_.push_back({step.instruction->line, step.isPerDraw});
      visits_.back().steps.push_back(index);
      uses_[index].visit = visits_.size() - 1;
      for (const std::size_t source : step.sources) {
        const bool isOwn = uses_[source].visit == uses_[index].visit ||
                           (steps_[source].isPerDraw && !step.isPerDraw &&
                            steps_[source].instruction->line == step.instruction->line);
        (isOwn ? uses_[source].inOwnLine : uses_[source].elsewhere) = true;
      }
    }
  }

  bool continues(const Visit& visit, const TracedStep& step) const {
    return visit.line == step.instruction->line && visit.isPerDraw == step.isPerDraw &&
           std::less()(steps_[visit.steps.back()].instruction, step.instruction);
  }

  // The function of a visit that comes just before or after, if this one's line calls it.
  std::string_view calleeBeside(std::size_t visit, std::size_t other) {
    if (other >= visits_.size() || visits_[other].isPerDraw != visits_[visit].isPerDraw) return {};
    const std::uint32_t line = visits_[visit].line;
    const std::string_view function = outline_.functionAt(visits_[other].line);
    if (function == outline_.functionAt(line)) return {};
    const auto [known, isNew] = calls_.try_emplace({line, function});
    if (isNew) known->second = outline_.calls(line, function);
    return known->second ? function : std::string_view();
  }

  bool isLeftForOthers(std::size_t step) const {
    return steps_[step].instruction->op != Op::Texture && uses_[step].elsewhere &&
           !uses_[step].inOwnLine;
  }

  // Stores come in that order. Where only some components of a vector are stored, each of those
  // goes back to where it was computed, among the others.
  std::vector<std::size_t> inOrderOfComponents(std::size_t visit) const {
    std::vector<std::size_t> steps = visits_[visit].steps;
    if (std::ranges::none_of(steps, [&](std::size_t step) { return isLeftForOthers(step); }))
      return steps;
    std::ranges::stable_sort(steps, {}, [&](std::size_t step) {
      const std::vector<std::size_t>& sources = steps_[step].sources;
      const bool storesOwn = steps_[step].instruction->op == Op::Store && !sources.empty() &&
                             sources[0] >= visits_[visit].steps.front();
      return storesOwn ? sources[0] : step;
    });
    return steps;
  }

  Json groupsOf(std::size_t index) {
    const Visit& visit = visits_[index];
    const bool precedesCall =
        !calleeBeside(index, index + 1).empty() && calleeBeside(index, index - 1).empty();
    Json groups = Json::array();
    const auto add = [&](std::string_view role, const TracedValue& value) {
      if (groups.empty() || groups.back()["role"] != role || role == "condition")
        groups.push_back({{"role", role}, {"values", Json::array()}});
      groups.back()["values"].push_back(jsonOfValue(value));
    };
    const bool onlyReads = std::ranges::all_of(visit.steps, [&](std::size_t step) {
      return steps_[step].instruction->op == Op::LoadBuffer;
    });
    for (const std::size_t step : inOrderOfComponents(index)) {
      const ir::Instruction& instruction = *steps_[step].instruction;
      const TracedValue& value = steps_[step].value;
      if (instruction.op == Op::If) {
        add("condition", value);
      } else if (isStore(instruction.op) && isDiscard(instruction)) {
        groups.push_back({{"role", "discard"}, {"values", Json::array()}});
      } else if (isStore(instruction.op)) {
        add(precedesCall ? "argument" : "result", value);
      } else if (isLeftForOthers(step)) {
        if (instruction.op != Op::LoadBuffer) {
          add(precedesCall ? "argument" : "result", value);
        } else if (onlyReads) {
          add("read", value);
        }
      }
    }
    return groups;
  }

  bool isDiscard(const ir::Instruction& store) const {
    return store.op == Op::Store &&
           std::ranges::any_of(shader_.outputs, [&](const ir::Output& out) {
             return out.variable.id == store.immediate &&
                    out.port.builtin == ir::Builtin::Discarded;
           });
  }

  void tell(std::size_t index, bool isLast) {
    const Visit& visit = visits_[index];
    if (visit.line == 0 || visit.line > outline_.lineCount()) return;
    Told& told = told_[visit.line];
    if (!visit.isPerDraw) ++told.count;
    Json& list = visit.isPerDraw ? told.perDraw : told.visits;
    if (list.size() + 1 >= kMostVisits && !isLast) return;
    Json operations = Json::array();
    for (const std::size_t step : visit.steps) {
      if (operations.size() < kMostOperations)
        operations.push_back(jsonOfOperation(shader_, steps_[step]));
    }
    list.push_back({{"number", told.count},
                    {"groups", groupsOf(index)},
                    {"operations", std::move(operations)},
                    {"operationCount", visit.steps.size()}});
    if (outline_.returnsAt(visit.line) && !visit.isPerDraw) tellCaller(index, list.back());
  }

  // A line that only keeps what a function returns has no instruction of its own.
  void tellCaller(std::size_t index, const Json& visit) {
    const std::uint32_t line = visits_[index].line;
    const std::string_view function = outline_.functionAt(line);
    const std::vector<std::uint32_t> callers = outline_.callersOf(function);
    const Json& groups = visit["groups"];
    if (callers.size() != 1 || groups.empty() || groups.back()["role"] != "result") return;
    if (index + 1 < visits_.size() && visits_[index + 1].line == callers[0]) return;
    Told& told = told_[callers[0]];
    const Json returned{
        {"role", "returned"}, {"function", function}, {"values", groups.back()["values"]}};
    told.visits.push_back({{"number", ++told.count},
                           {"groups", Json::array({returned})},
                           {"operations", Json::array()},
                           {"operationCount", 0}});
  }

  const ir::Shader& shader_;
  const std::vector<TracedStep>& steps_;
  SourceOutline outline_;
  std::vector<Uses> uses_;  // for each step
  std::vector<Visit> visits_;
  std::map<std::pair<std::uint32_t, std::string_view>, bool> calls_;
  std::map<std::uint32_t, Told> told_;
};

// The components of one attribute, varying or colour go together.
Json portsJson(const ir::Shader& shader, const std::vector<TracedPort>& ports, bool areInputs) {
  const std::vector<std::uint32_t>& lines =
      areInputs ? shader.symbols.inputLines : shader.symbols.outputLines;
  std::map<std::pair<ir::Builtin, std::uint32_t>, std::map<std::uint32_t, TracedPort>> grouped;
  for (const TracedPort& traced : ports) {
    const ir::Port& port =
        areInputs ? shader.inputs[traced.index] : shader.outputs[traced.index].port;
    grouped[{port.builtin, port.location}].emplace(port.component, traced);
  }
  Json all = Json::array();
  for (const auto& [key, components] : grouped) {
    std::string letters;
    Json values = Json::array();
    for (const auto& [component, traced] : components) {
      letters += "xyzw"[component & 3];
      values.push_back(jsonOfValue(traced.value));
    }
    const std::size_t first = components.begin()->second.index;
    all.push_back({{"name", nameOfPort(shader, key.first, key.second, areInputs)},
                   {"builtin", key.first != ir::Builtin::None},
                   {"line", first < lines.size() ? lines[first] : 0},
                   {"components", letters},
                   {"values", values}});
  }
  return all;
}

}  // namespace

Json lineValuesOf(const ir::Shader& shader, const InvocationTrace& trace) {
  LineTeller teller(shader, trace);
  Json told{{"inputs", portsJson(shader, trace.inputs, true)},
            {"outputs", portsJson(shader, trace.outputs, false)},
            {"cutShort", trace.isCutShort}};
  told["lines"] = teller.lines();
  told["skipped"] = trace.isCutShort ? std::set<std::uint32_t>() : teller.skipped();
  return told;
}

}  // namespace rp::inspect
