#include "lint/shader_watch.hpp"

#include "shader/buffer_offset.hpp"
#include "shader/operations.hpp"

namespace rp::lint {
namespace {

// Samplers are lowp by default, and no device takes that at its word. So lowp is held to its least
// size only in a shader that asks for it for a number.
bool asksForLowp(std::string_view source) {
  for (std::size_t at = source.find("lowp "); at != std::string_view::npos;
       at = source.find("lowp ", at + 1)) {
    const std::string_view type =
        source.substr(std::min(source.find_first_not_of(' ', at + 4), source.size()));
    if (type.starts_with("float") || type.starts_with("vec") || type.starts_with("mat"))
      return true;
  }
  return false;
}

bool isRounded(ir::Op op) {
  return op <= ir::Op::Divide || op == ir::Op::Mix || op == ir::Op::Dot ||
         (op >= ir::Op::Sqrt && op <= ir::Op::Atan2);
}

}  // namespace

ShaderWatch::ShaderWatch(CommandScope& scope, const ir::Shader& shader, bool traces)
    : scope_(scope),
      shader_(shader),
      changed_(scope.plan->linesOf(&shader)),
      variant_(scope.plan->variant % Plan::kVariants),
      traces_(traces),
      isGlsl_(scope.list->api != Api::WebGpu),
      definesInfinity_(isGlsl_ && shader.source && shader.source->find("#version 300") < 256),
      notebook_(scope),
      written_(shader.variables.size()) {
  for (const HazardSet hazards : changed_) changedAnywhere_ |= hazards;
  hasFixedPoint_ = (changedAnywhere_ & setOf(Hazard::LowPrecision)) != 0 && shader.source &&
                   asksForLowp(*shader.source);
}

bool ShaderWatch::watches(HazardSet hazards, std::uint32_t line) const {
  return ((scope_.plan->surveys ? kUndefined | kOnBoundaries | setOf(Hazard::Extrapolated)
                                : changedAt(line)) &
          hazards) != 0;
}

Traced ShaderWatch::traced(Evaluator& evaluator, ir::Value value, int lane) const {
  if (!value) return {};
  const float nominal = asFloat(evaluator.values(value.id)[lane]);
  return {nominal, traces_ ? trace_.at(value.id, lane) : FloatRange{nominal, nominal}};
}

bool ShaderWatch::hit(Evaluator& evaluator, const Site& site, int lane, Sighting sighting) {
  const bool notes = scope_.plan->surveys || !scope_.plan->focus.empty();
  const bool matters = scope_.plan->surveys || changes(site.hazard, site.line);
  if (notes && matters && !(hasStarted_ && hasLane(evaluator.batch().helpers, lane))) {
    if (!fragments_.empty()) sighting.pixel = fragments_[lane].fragment.pixel;
    notebook_.note(site, std::move(sighting));
    // What is worked out once for a draw or for a vertex holds for an area.
    if (!hasStarted_ || shader_.stage == ir::Stage::Vertex)
      notebook_.tallyOf(site).coversArea = true;
  }
  return changes(site.hazard, site.line);
}

void ShaderWatch::replace(Evaluator& evaluator, std::uint32_t place, int lane, Word value) {
  evaluator.values(place)[lane] = value;
  if (traces_) trace_.restart(evaluator, place, LaneMask{1} << lane);
}

void ShaderWatch::start(Evaluator& evaluator, std::span<const FragmentLane> fragments) {
  hasStarted_ = true;
  fragments_ = fragments;
  taints_.clear();
  for (const ir::Output& output : shader_.outputs) written_[output.variable.id] = 0;
  if (traces_) trace_.start(evaluator);
}

void ShaderWatch::markExtrapolated(std::size_t input, LaneMask lanes) {
  taints_.resize(shader_.registerCount + shader_.variables.size());
  taints_[shader_.inputRegisters[input].id] = {lanes, shader_.symbols.inputLines[input]};
}

void ShaderWatch::spreadTaint(Evaluator& evaluator, const ir::Instruction& instruction) {
  Taint taint;
  const auto include = [&](std::uint32_t place) {
    taint = {taint.lanes | taints_[place].lanes,
             taint.lanes != 0 ? taint.line : taints_[place].line};
  };
  for (const ir::Value operand : instruction.operands) {
    if (operand) include(operand.id);
  }
  for (int i = 0; instruction.op == ir::Op::Dot && i < 2 * instruction.mode; ++i)
    include(shader_.dotOperands[instruction.immediate + i].id);
  const std::uint32_t variable = evaluator.placeOf(instruction.immediate);
  if (instruction.op == ir::Op::Load ||
      (instruction.op == ir::Op::Store && evaluator.active() != evaluator.batch().lanes))
    include(variable);
  if (instruction.op == ir::Op::Store) taints_[variable] = taint;
  if (instruction.result) taints_[instruction.result.id] = taint;
}

void ShaderWatch::follow(Evaluator& evaluator, const ir::Instruction& instruction) {
  using enum ir::Op;
  const ir::Op op = instruction.op;
  if (op == If) return;
  if (changedAt(instruction.line) >= setOf(Hazard::Trigonometry)) loosen(evaluator, instruction);
  if (traces_) trace_.follow(evaluator, instruction);
  if (!taints_.empty()) spreadTaint(evaluator, instruction);
  for (std::uint32_t i = 0; (op == Store || op == StoreIndexed) && i < instruction.extent; ++i)
    written_[instruction.immediate + i] |= evaluator.active();

  const HazardSet ofDomain = domainHazardsOf(op);
  const bool mayBeTainted =
      !taints_.empty() && (changedAnywhere_ & setOf(Hazard::ExtrapolatedOperand)) != 0;
  if (ofDomain != 0 && (mayBeTainted || watches(ofDomain, instruction.line)))
    watchDomain(evaluator, instruction);
  if (!watches(~HazardSet{0}, instruction.line)) return;
  if (jumps(op) && watches(setOf(Hazard::Jump), instruction.line))
    watchJump(evaluator, instruction);
  if (op == Guard) watchGuard(evaluator, instruction);
  if (op == Load) watchOutputRead(evaluator, instruction);
  if (op == LoadBuffer) watchLoad(evaluator, instruction);
  if (op == DerivativeX || op == DerivativeY) watchDerivative(evaluator, instruction);
  if (op == Texture) watchTexture(evaluator, instruction);
}

void ShaderWatch::watchDomain(Evaluator& evaluator, const ir::Instruction& instruction) {
  const std::uint32_t result = instruction.result.id;
  const HazardSet hazards = domainHazardsOf(instruction.op);
  const auto isNotFinite = [](simd::I32x4 bits) { return (bits & 0x7fffffff) >= 0x7f800000; };
  if ((hazards & ~setOf(Hazard::Overflow, Hazard::InvalidOperation)) == 0 &&
      lanesWhere(evaluator.values(result), isNotFinite) == 0)
    return;
  if (hazards == setOf(Hazard::Conversion) && !isGlsl_) return;
  const auto& [first, second, third] = instruction.operands;
  forEachLane(evaluator.active(), [&](int lane) {
    const Traced a = traced(evaluator, first, lane);
    const Traced b = traced(evaluator, second, lane);
    const auto violation =
        violationOf(instruction, a, b, evaluator.values(result)[lane], definesInfinity_);
    if (!violation || (isGlsl_ && violation->hazard == Hazard::Overflow)) return;
    Site site{violation->hazard, &shader_, instruction.line};
    Sighting sighting{.values = {a.value}, .isBorderline = violation->isBorderline};
    if (second) sighting.values.push_back(b.value);
    if (!taints_.empty() && hasLane(taints_[first.id].lanes, lane)) {
      site = {Hazard::ExtrapolatedOperand, &shader_, taints_[first.id].line};
      sighting.line = instruction.line;
    }
    // The function's own trial takes the extrapolated lanes too, as they show what it reaches.
    if (hit(evaluator, site, lane, std::move(sighting)) ||
        changes(violation->hazard, instruction.line))
      replace(evaluator, result, lane,
              undefinedResult(instruction.kind, evaluator.values(result)[lane], a.value, lane));
  });
}

Word ShaderWatch::undefinedResult(Kind kind, Word result, float operand, int lane) const {
  if (kind != Kind::Float) return std::array<Word, 3>{0, 0x80000000, 1}[variant_];
  if (scope_.plan->variant != Plan::kScattered) return anyFloat(result, variant_);
  const glm::uvec2 pixel(fragments_.empty() ? glm::ivec2(0) : fragments_[lane].fragment.pixel);
  return scatteredFloat(wordOf(operand) + pixel.x * 0x9e3779b1 + pixel.y * 0x85ebca6b);
}

void ShaderWatch::watchOutputRead(Evaluator& evaluator, const ir::Instruction& instruction) {
  const LaneMask unwritten = evaluator.active() & ~written_[instruction.immediate];
  const auto isRead = [&](const ir::Output& output) {
    return output.variable.id == instruction.immediate;
  };
  if (unwritten == 0 || instruction.kind != Kind::Float || !isGlsl_ ||
      std::ranges::none_of(shader_.outputs, isRead))
    return;
  forEachLane(unwritten, [&](int lane) {
    if (hit(evaluator, {Hazard::Unwritten, &shader_, instruction.line}, lane, {}))
      replace(evaluator, instruction.result.id, lane, anyFloat(0, variant_));
  });
}

void ShaderWatch::watchGuard(Evaluator& evaluator, const ir::Instruction& instruction) {
  const auto rule = static_cast<ir::Rule>(instruction.mode);
  constexpr std::array kHazards{Hazard::ReversedEdges, Hazard::ReversedLimits, Hazard::Index,
                                Hazard::IntegerOperation, Hazard::MissingReturn};
  const Site site{kHazards[instruction.mode], &shader_, instruction.line};
  forEachLane(evaluator.active(), [&](int lane) {
    const Word value = evaluator.values(instruction.operands[0].id)[lane];
    const Word b = evaluator.values(instruction.operands[1].id)[lane];
    const Word c = evaluator.values(instruction.operands[2].id)[lane];
    if (ir::keeps(rule, b, c)) return;
    std::array others{wordOf(1 - asFloat(value)), wordOf(0), wordOf(1)};
    std::vector<double> values{asFloat(b), asFloat(c)};
    if (rule == ir::Rule::OrderedLimits) others = {b, b, c};
    if (rule == ir::Rule::IndexInBounds)
      std::tie(others, values) =
          std::pair(std::array{0U, c / 2, c - 1}, std::vector<double>{double(asInt(b)), double(c)});
    if (rule == ir::Rule::NotFlagged)
      std::tie(others, values) =
          std::pair(std::array{value + 1, 0 - value, ~0U}, std::vector<double>{});
    if (rule == ir::Rule::NotReached) {
      values.clear();
      others = instruction.kind == Kind::Float
                   ? std::array{anyFloat(0, 0), anyFloat(0, 1), anyFloat(0, 2)}
                   : std::array{1U, 1U, 1U};
    }
    if (hit(evaluator, site, lane, {.values = values}))
      replace(evaluator, instruction.result.id, lane, others[variant_]);
  });
}

// An index out of bounds may read zero too, which no other index shows.
void ShaderWatch::watchLoad(Evaluator& evaluator, const ir::Instruction& instruction) {
  if (variant_ != 1 || !changes(Hazard::Index, instruction.line)) return;
  forEachLane(evaluator.active(), [&](int lane) {
    if ((evaluator.values(instruction.operands[0].id)[lane] & kOutOfBoundsMark) != 0)
      replace(evaluator, instruction.result.id, lane, 0);
  });
}

void ShaderWatch::watchJump(Evaluator& evaluator, const ir::Instruction& instruction) {
  const auto& [first, second, third] = instruction.operands;
  if (first == second ||
      instruction.mode == static_cast<std::uint8_t>(ir::PartOf::UndefinedInteger))
    return;
  const Site site{Hazard::Jump, &shader_, instruction.line};
  notebook_.tallyOf(site).chances += std::popcount(evaluator.active());
  forEachLane(evaluator.active(), [&](int lane) {
    const Traced a = traced(evaluator, first, lane);
    const Traced b = traced(evaluator, second, lane);
    const auto other =
        acrossJump(instruction.op, a, b, evaluator.values(instruction.result.id)[lane]);
    if (other && hit(evaluator, site, lane,
                     {.values = second ? std::vector<double>{a.value, b.value}
                                       : std::vector<double>{a.value}}))
      replace(evaluator, instruction.result.id, lane, *other);
  });
}

LaneMask ShaderWatch::inDividedQuads(const Evaluator& evaluator) const {
  const LaneMask active = evaluator.active();
  const LaneMask pairs = active & active >> 1;
  return active & ~((pairs & pairs >> 2 & 0x1111111111111111) * 15);
}

void ShaderWatch::watchDerivative(Evaluator& evaluator, const ir::Instruction& instruction) {
  forEachLane(inDividedQuads(evaluator), [&](int lane) {
    const float operand = asFloat(evaluator.values(instruction.operands[0].id)[lane]);
    // A lane that did not get here may hold zero, or whatever it held before.
    if (hit(evaluator, {Hazard::Derivative, &shader_, instruction.line}, lane,
            {.values = {operand}}))
      replace(evaluator, instruction.result.id, lane,
              wordOf(std::array{0.0F, std::abs(operand) + 1, -0.25F}[variant_]));
  });
}

// Each result moves as far as its accuracy or its precision allows.
void ShaderWatch::loosen(Evaluator& evaluator, const ir::Instruction& instruction) {
  const ir::Op op = instruction.op;
  if (instruction.kind != Kind::Float || !instruction.result) return;
  const Hazard ofAccuracy =
      op == ir::Op::Sin || op == ir::Op::Cos ? Hazard::Trigonometry : Hazard::Rounding;
  const bool narrows = instruction.precision != ir::Precision::High &&
                       changes(Hazard::LowPrecision, instruction.line);
  if (!narrows && !(isRounded(op) && changes(ofAccuracy, instruction.line))) return;
  const Site site{narrows ? Hazard::LowPrecision : ofAccuracy, &shader_, instruction.line};
  std::span<const ir::Value> operands(instruction.operands.begin(),
                                      std::ranges::find(instruction.operands, ir::Value{}));
  if (op == ir::Op::Dot)
    operands = std::span(shader_.dotOperands).subspan(instruction.immediate, 2 * instruction.mode);

  ShaderLanes& results = evaluator.values(instruction.result.id);
  if (op <= ir::Op::Multiply && !narrows && scope_.plan->focus.empty())
    return otherRoundings(op, evaluator.values(operands[0].id), evaluator.values(operands[1].id),
                          results, variant_);
  // Neighbouring lanes often have the same operands, as in a loop over a kernel.
  std::optional<std::array<Word, 4>> last;
  float other = 0;
  forEachLane(evaluator.neededLanes(), [&](int lane) {
    std::array<float, 8> given{};
    for (std::size_t i = 0; i < operands.size(); ++i)
      given[i] = asFloat(evaluator.values(operands[i].id)[lane]);
    const float result = asFloat(results[lane]);
    const std::array now{wordOf(given[0]), wordOf(given[1]), wordOf(given[2]), results[lane]};
    if (narrows) {
      other = atLeastPrecision(
          result, hasFixedPoint_ && instruction.precision == ir::Precision::Low, variant_);
    } else if (op == ir::Op::Dot) {
      other = otherSum({given.data(), operands.size()}, result, variant_);
    } else if (!last ||
               simd::any(std::bit_cast<simd::I32x4>(now) != std::bit_cast<simd::I32x4>(*last))) {
      last = now;
      other = otherRounding(op, given[0], given[1], given[2], result, variant_);
    }
    results[lane] = wordOf(other);
    if (scope_.plan->focus.empty() || other == result || result != result ||
        !hasLane(evaluator.active(), lane))
      return;
    hit(evaluator, site, lane, {.values = {result, other}, .severity = std::abs(other - result)});
  });
}

void ShaderWatch::finish(Evaluator& evaluator, bool drawsPoints) {
  LaneMask lanes = evaluator.batch().lanes & ~evaluator.batch().helpers;
  for (const auto& [port, variable] : shader_.outputs) {
    if (port.builtin == ir::Builtin::Discarded) lanes &= ~written_[variable.id];
  }
  for (std::size_t i = 0; i < shader_.outputs.size(); ++i) {
    const auto& [port, variable] = shader_.outputs[i];
    const bool needsValue = port.builtin == ir::Builtin::None ||
                            port.builtin == ir::Builtin::FragDepth ||
                            (port.builtin == ir::Builtin::PointSize && drawsPoints);
    const Site site{Hazard::Unwritten, &shader_, shader_.symbols.outputLines[i]};
    if (!needsValue || !watches(setOf(site.hazard), site.line)) continue;
    forEachLane(lanes & ~written_[variable.id], [&](int lane) {
      const Word other =
          port.kind == Kind::Float ? wordOf(std::array{0.75F, 8.0F, 1.0F}[variant_]) : variant_ + 1;
      if (hit(evaluator, site, lane, {}))
        replace(evaluator, evaluator.placeOf(variable.id), lane, other);
    });
  }
}

}  // namespace rp::lint
