#include "labs/precision/freedoms.hpp"
#include "labs/precision/own_machine.hpp"
#include "labs/precision/regrouping.hpp"
#include "numeric/elementary.hpp"
#include "shader/operations.hpp"

namespace rp::precision {
namespace {

// What lies behind a value.
struct Trace {
  FreedomSet freedoms = 0;
  InputSet inputs = 0;
  bool exact = true;  // every device has the same bits for the same inputs
  bool whole = false;

  void join(const Trace& other) {
    *this = {freedoms | other.freedoms, inputs | other.inputs, exact && other.exact,
             whole && other.whole};
  }
};

struct TooManySteps {};

bool isPowerOfTwo(WordRange x) {
  return x.isPoint() && (x.low & 0x7fffff) == 0;
}

// Given a trace that is the join of the operands'.
void settleExactness(Trace& trace, const RangedStep& step, std::array<bool, 2> wholeOperands) {
  using enum ir::Op;
  const ir::Op op = step.instruction.op;
  const FloatRange result = step.result.floats();
  if (step.instruction.kind != rp::Kind::Float) return;
  const bool half = step.instruction.precision != ir::Precision::High;
  const bool fits = result.largestMagnitude() <= 0x1p24F;
  if (result.isPoint()) {
    trace.exact = true;
    trace.whole = result.low == std::floor(result.low);
  } else if (op == Sign || (op >= Floor && op <= RoundEven)) {
    trace.whole = true;
    trace.exact = trace.exact && !half && op != Round;
  } else if (op == SignedToFloat || op == UnsignedToFloat) {
    trace.whole = true;
    trace.exact = trace.exact && !half && fits;
  } else if ((op < Negate || op > Max || half) && op != Select && op != Guard) {
    // A power of two changes no digit, unless the result is a subnormal that a device may flush.
    const auto scalesBy = [&](int factor) {
      const float size = step.operands[factor].floats().largestMagnitude();
      return isPowerOfTwo(step.operands[factor]) &&
             ((op == Divide ? size <= 1 : size >= 1) || wholeOperands[1 - factor] ||
              ranges::abs(result).low >= kF32.leastNormal());
    };
    const bool scales =
        (op == Multiply && scalesBy(0)) || ((op == Multiply || op == Divide) && scalesBy(1));
    trace.whole = trace.whole && op <= Multiply;
    trace.exact = trace.exact && !half &&
                  (scales || (trace.whole && fits) || op == BitsToFloat ||
                   (op == Fract && step.operands[0].floats().low >= 0));
  }
}

// A Dot or a Mix is one instruction, but a device may flush each of its products and partial sums.
// That moves the result by a few of the least normal floats, and not to a sign that no term has.
FloatRange withTermsFlushed(const Evaluator& evaluator, const ir::Shader& shader,
                            const ir::Instruction& instruction, int lane) {
  const auto rangeOf = [&](ir::Value value) { return evaluator.range(value.id, lane).floats(); };
  const FloatRange result = rangeOf(instruction.result);
  constexpr double kNoSubnormalBits = 0x1p-100;
  bool isExact = result.isPoint();
  bool anyNegative = result.low < 0;
  bool anyPositive = result.high > 0;
  const auto noteProduct = [&](ir::Value first, ir::Value second) {
    const FloatRange x = rangeOf(first);
    const FloatRange y = rangeOf(second);
    const double size = double{x.largestMagnitude()} * y.largestMagnitude();
    isExact = isExact && (size == 0 || size > kNoSubnormalBits);
    if (first.id == second.id) return;
    anyNegative = anyNegative || (x.low < 0 && y.high > 0) || (x.high > 0 && y.low < 0);
    anyPositive = anyPositive || (x.high > 0 && y.high > 0) || (x.low < 0 && y.low < 0);
  };
  double flushes = 2.0 * instruction.mode;
  if (instruction.op == ir::Op::Mix) {
    flushes = 3 * (1.0 + rangeOf(instruction.operands[2]).largestMagnitude());
    for (int i = 0; i < 2; ++i) noteProduct(instruction.operands[i], instruction.operands[2]);
  } else {
    const auto terms = std::span(shader.dotOperands).subspan(instruction.immediate);
    for (std::size_t i = 0; i < instruction.mode; ++i) noteProduct(terms[2 * i], terms[2 * i + 1]);
  }
  if (isExact) return result;
  const double error = flushes * kF32.leastNormal();
  return ranges::rounded(anyNegative ? result.low - error : std::max(0.0, result.low - error),
                         anyPositive ? result.high + error : std::min(0.0, result.high + error));
}

}  // namespace

// Follows each freedom from where it arises to the result.
class RangeRun::Watcher final : public ShaderObserver {
 public:
  explicit Watcher(const OwnFunction& own)
      : regrouping(*own.shader, own.language),
        function(own),
        limits_(own),
        inputs_(own.inputs()),
        traces_(own.shader->registerCount + own.shader->variables.size()),
        machine_(own, Domain::Ranged, *this) {}

  std::vector<BoxResult> over(std::span<const InputBox> boxes, FreedomSet known) {
    known_ = known;
    stepLimit_ = steps + kMostSteps;
    machine_.run(boxes.size(), [&](std::size_t input, std::size_t lane) {
      const Numbers numbers = inputs_[input].numbers;
      const auto [low, high] = boxes[lane][input];
      if (numbers == Numbers::Float) return WordRange::of(ranges::rounded(low, high));
      if (low < 0x1p31 && high >= 0x1p31) return WordRange::any(rp::Kind::Integer);
      return WordRange{wordFor(numbers, low), wordFor(numbers, high)};
    });
    std::vector<BoxResult> results(boxes.size());
    const std::vector<ir::Output>& outputs = function.shader->outputs;
    const Numbers numbers = function.result.numbers;
    for (int lane = 0; lane < std::ssize(boxes); ++lane) {
      BoxResult& result = results[lane];
      result = {.freedoms = paths_[lane].freedoms,
                .suspects = suspects_[lane] | paths_[lane].inputs};
      for (std::size_t i = 0; i < outputs.size(); ++i) {
        const WordRange range = machine_.evaluator.output(i, lane);
        const Interval values{valueIn(numbers, range.low), valueIn(numbers, range.high)};
        result.ranges[outputs[i].port.component] =
            values.low <= values.high ? values : Interval{0, 0x1p32 - 1};
        result.freedoms |=
            traces_[machine_.evaluator.placeOf(outputs[i].variable.id)][lane].freedoms;
      }
    }
    return results;
  }

  void started(Evaluator& evaluator) override {
    const ir::Shader& shader = *function.shader;
    perDraw_ = false;
    forked_ = 0;
    paths_ = {};
    suspects_ = {};
    for (const std::uint32_t variable : shader.assigned) traces_[evaluator.placeOf(variable)] = {};
    for (std::size_t i = 0; i < shader.inputs.size(); ++i) {
      if (const ir::Value input = shader.inputRegisters[i])
        traces_[input.id].fill({.inputs = InputSet{1} << shader.inputs[i].location});
    }
  }

  void executed(Evaluator& evaluator, const ir::Instruction& instruction) override {
    if (++steps > stepLimit_ && !perDraw_) throw TooManySteps{};
    const std::string_view token = function.pieceAt(instruction.line).text;
    forEachLane(evaluator.active(), [&](int lane) {
      regrouping.apply(evaluator, instruction, lane);
      if (instruction.op > ir::Op::Dot) return followVariable(evaluator, instruction, lane);
      widen(evaluator, instruction, token, lane);
      follow(evaluator, instruction, token, lane);
    });
    if (!perDraw_) return;
    traces_[instruction.result.id].fill(Trace(traces_[instruction.result.id][0]));
    regrouping.spread(instruction.result.id);
  }

  std::vector<Freedom> freedoms;
  Regrouping regrouping;
  std::size_t steps = 0;
  const OwnFunction& function;

 private:
  FreedomSet setOf(const Freedom& freedom) {
    // Past the room for them, the last of a sort stands for the rest.
    constexpr std::size_t kRoom = 60;
    auto found = std::ranges::find(freedoms, freedom);
    if (found == freedoms.end() && freedoms.size() >= kRoom)
      found = std::ranges::find(freedoms, freedom.sort, &Freedom::sort);
    const std::size_t index = found - freedoms.begin();
    if (index == freedoms.size()) freedoms.push_back(freedom);
    return FreedomSet{1} << index;
  }

  // What the form of a shader no longer shows.
  void widen(Evaluator& evaluator, const ir::Instruction& instruction, std::string_view token,
             int lane) const {
    if (instruction.kind != rp::Kind::Float) return;
    const FloatRange range = evaluator.range(instruction.result.id, lane).floats();
    // lowp may be fixed point, in steps of 1/256.
    if (instruction.precision == ir::Precision::Low) {
      evaluator.setRange(instruction.result.id, lane,
                         WordRange::of(ranges::rounded(std::floor(range.low * 256.0) / 256,
                                                       std::ceil(range.high * 256.0) / 256)));
      return;
    }
    const auto set = [&](FloatRange wider) {
      evaluator.setRange(instruction.result.id, lane, WordRange::of(wider));
    };
    const auto operand = [&](int i) {
      return evaluator.range(instruction.operands[i].id, lane).floats();
    };
    if (!range.isBounded()) return;
    if (instruction.op == ir::Op::Dot || instruction.op == ir::Op::Mix)
      return set(withTermsFlushed(evaluator, *function.shader, instruction, lane));
    // Just below zero, x - floor(x) may also round down.
    if (instruction.op == ir::Op::Fract && range.low == 1) return set({1 - 0x1p-24F, 1});
    // Its bound is that of exp2(y * log2(x)), and a logarithm need not tell zero from a subnormal.
    if (instruction.op == ir::Op::Pow && operand(0).low < kF32.leastNormal() &&
        operand(1).low > 0) {
      const double atLeastNormal = elementary::exp2(-125.0 * operand(1).low);
      return set(ranges::rounded(range.low, std::max<double>(range.high, atLeastNormal)));
    }
    // Their constant may be rounded either way.
    if (instruction.op == ir::Op::Multiply && (token == "degrees" || token == "radians"))
      return set(ranges::rounded(range.low - 0x1p-23 * std::abs(range.low),
                                 range.high + 0x1p-23 * std::abs(range.high)));
    double error = 0;
    // WGSL allows it this much beside the error of its formula.
    if (instruction.op == ir::Op::Divide && token == "tanh") error = 1e-5;
    // A GLSL compiler works out a constant expression with functions of its own.
    const bool folded = instruction.op == ir::Op::Constant && !token.empty() &&
                        token.find_first_of("-.0123456789") != 0;
    if (folded && function.language == Language::GlslEs && (instruction.immediate & 0xff) != 0 &&
        range.low != std::floor(range.low))
      error = 4 * kF32.spacing(range.low);
    if (error > 0) set(ranges::rounded(range.low - error, range.high + error));
  }

  void follow(const Evaluator& evaluator, const ir::Instruction& instruction,
              std::string_view token, int lane) {
    RangedStep step{instruction,       {},     evaluator.range(instruction.result.id, lane), token,
                    function.language, limits_};
    Trace trace{.whole = true};
    bool finite = true;
    const auto take = [&](ir::Value operand) {
      const Trace& from = traces_[operand.id][lane];
      trace.join(from);
      finite = finite && (from.freedoms & unbounded_) == 0;
    };
    for (std::size_t i = 0; i < 3 && instruction.operands[i]; ++i)
      step.operands[i] = evaluator.range(instruction.operands[i].id, lane);
    const bool selects = instruction.op == ir::Op::Select;
    const bool decided = selects && step.operands[0].isPoint();
    for (std::size_t i = 0; i < 3 && instruction.operands[i]; ++i) {
      if (!decided || i != (step.operands[0].low != 0 ? 2 : 1)) take(instruction.operands[i]);
    }
    for (int i = 0; instruction.op == ir::Op::Dot && i < 2 * instruction.mode; ++i)
      take(function.shader->dotOperands[instruction.immediate + i]);
    if (selects && !decided && (trace.freedoms & ~known_) != 0)
      suspects_[lane] |= traces_[instruction.operands[0].id][lane].inputs;

    // What only passes on an unbounded value is not to blame.
    std::optional<Freedom> freedom = finite ? freedomOf(step) : std::nullopt;
    if (freedom) {
      const bool exact = trace.exact && instruction.op != ir::Op::Round;
      if (freedom->sort == Freedom::Sort::Jump && exact) freedom->sort = Freedom::Sort::ExactJump;
      const FreedomSet found = setOf(*freedom);
      if (instruction.kind == rp::Kind::Float && !step.result.floats().isBounded())
        unbounded_ |= found;
      trace.freedoms |= found;
      if ((found & ~known_) != 0) suspects_[lane] |= trace.inputs;
    }
    const auto isWhole = [&](ir::Value operand) {
      return operand && traces_[operand.id][lane].whole;
    };
    settleExactness(trace, step,
                    {isWhole(instruction.operands[0]), isWhole(instruction.operands[1])});
    traces_[instruction.result.id][lane] = trace;
  }

  void followVariable(const Evaluator& evaluator, const ir::Instruction& instruction, int lane) {
    using enum ir::Op;
    const auto operand = [&](int i) { return traces_[instruction.operands[i].id][lane]; };
    if (instruction.op == If) {
      const bool forks = !evaluator.range(instruction.operands[0].id, lane).isPoint();
      forked_ |= static_cast<LaneMask>(forks) << lane;
      paths_[lane].join({operand(0).freedoms, forks ? operand(0).inputs : 0});
      return;
    }
    const bool loads = instruction.op == Load || instruction.op == LoadIndexed;
    Trace trace = loads ? Trace{.whole = true} : operand(0);
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    if (instruction.op == LoadIndexed || instruction.op == StoreIndexed) {
      const WordRange offset = evaluator.range(instruction.operands[loads ? 0 : 1].id, lane);
      first = ir::operation(ClampIndex, offset.low, instruction.extent, 0);
      last = ir::operation(ClampIndex, offset.high, instruction.extent, 0);
      trace.join(operand(loads ? 0 : 1));
      if (first != last) suspects_[lane] |= operand(loads ? 0 : 1).inputs;
    }
    for (std::uint32_t i = first; i <= last; ++i) {
      Trace& held = traces_[evaluator.placeOf(instruction.immediate + i)][lane];
      if (loads) {
        trace.join(held);
      } else if (first != last || hasLane(forked_, lane)) {
        held.join(trace);
      } else {
        held = trace;
      }
    }
    if (loads) traces_[instruction.result.id][lane] = trace;
  }

  TextLimits limits_;
  std::vector<OwnInput> inputs_;
  std::vector<std::array<Trace, kShaderLanes>> traces_;
  std::array<Trace, kShaderLanes> paths_{};  // of the conditions that a lane has passed
  std::array<InputSet, kShaderLanes> suspects_{};
  LaneMask forked_ = 0;
  FreedomSet known_ = 0;
  FreedomSet unbounded_ = 0;  // that have left the evaluator with no range
  std::size_t stepLimit_ = 0;
  bool perDraw_ = true;
  OwnMachine machine_;  // last, because it runs the constant instructions as it is made
};

RangeRun::RangeRun(const OwnFunction& function) : watcher_(std::make_unique<Watcher>(function)) {}

RangeRun::~RangeRun() = default;

std::vector<BoxResult> RangeRun::over(std::span<const InputBox> boxes, FreedomSet known) {
  try {
    return watcher_->over(boxes, known);
  } catch (const TooManySteps&) {
    return {};
  } catch (const NotModelled&) {
    return {};
  }
}

const std::vector<Freedom>& RangeRun::freedoms() const {
  return watcher_->freedoms;
}

FreedomSet RangeRun::freedomsOf(Freedom::Sort sort) const {
  FreedomSet set = 0;
  for (std::size_t i = 0; i < freedoms().size(); ++i)
    set |= static_cast<FreedomSet>(freedoms()[i].sort == sort) << i;
  return set;
}

std::size_t RangeRun::steps() const {
  return watcher_->steps;
}

std::vector<std::string> RangeRun::reassociations() const {
  const Regrouping& regrouping = watcher_->regrouping;
  std::vector<std::string> sentences;
  if (regrouping.mostTerms() > 2) {
    sentences.push_back("Every order and grouping of each sum. The longest has " +
                        std::to_string(regrouping.mostTerms()) + " terms.");
  }
  if (regrouping.mostFactors() > 2) {
    sentences.push_back("Every order and grouping of each product. The longest has " +
                        std::to_string(regrouping.mostFactors()) + " factors.");
  }
  if (sentences.empty()) sentences.emplace_back("No sum or product has three operands to regroup.");
  if (watcher_->function.language == Language::GlslEs)
    sentences.emplace_back("A division as a product with the reciprocal.");
  sentences.emplace_back("Not considered: multiplying out or factoring.");
  return sentences;
}

}  // namespace rp::precision
