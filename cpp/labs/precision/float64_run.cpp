#include "labs/precision/own_evaluation.hpp"
#include "labs/precision/own_machine.hpp"
#include "shader/operations.hpp"

namespace rp::precision {
namespace {

// Empty where float32 loses nothing. A comparison gives 0 or 1.
std::optional<double> float64Operation(ir::Op op, double a, double b, double c) {
  using enum ir::Op;
  switch (op) {
    case Add: return a + b;
    case Subtract: return a - b;
    case Multiply: return a * b;
    case Divide: return a / b;
    case Negate: return -a;
    case Abs: return std::abs(a);
    case Min: return std::fmin(a, b);
    case Max: return std::fmax(a, b);
    case Mix: return a * (1 - c) + b * c;
    case Floor: return std::floor(a);
    case Ceil: return std::ceil(a);
    case Trunc: return std::trunc(a);
    case Round:
    case RoundEven: return std::nearbyint(a);
    case Fract: return a - std::floor(a);
    case Sqrt: return std::sqrt(a);
    case InverseSqrt: return 1 / std::sqrt(a);
    case Pow: return elementary::pow(a, b);
    case Atan2: return elementary::atan2(a, b);
    case QuantizeToHalf:
    case Relax:
    case Guard: return a;
    case Less: return a < b ? 1 : 0;
    case LessEqual: return a <= b ? 1 : 0;
    case Equal: return a == b ? 1 : 0;
    default: return op >= Exp && op <= Acos ? std::optional(ir::exactly(op, a)) : std::nullopt;
  }
}

// Keeps a float64 beside each float of a nominal run, and makes its conditions follow those.
class Float64Shadow final : public ShaderObserver {
 public:
  explicit Float64Shadow(const ir::Shader& shader)
      : wide_(shader.registerCount + shader.variables.size()) {}

  // One that does not round to the float was left behind by another value.
  double at(Evaluator& evaluator, std::uint32_t place, int lane) const {
    const float narrow = asFloat(evaluator.values(place)[lane]);
    return narrowed(wide_[place][lane]) == narrow ? wide_[place][lane] : narrow;
  }

  void started(Evaluator&) override { perDraw_ = false; }

  void executed(Evaluator& evaluator, const ir::Instruction& instruction) override {
    forEachLane(evaluator.active(), [&](int lane) { follow(evaluator, instruction, lane); });
    if (perDraw_) wide_[instruction.result.id].fill(double{wide_[instruction.result.id][0]});
  }

 private:
  static float narrowed(double x) {
    return std::abs(x) > kF32.largest() ? (x > 0 ? kInfinity : -kInfinity) : static_cast<float>(x);
  }

  void follow(Evaluator& evaluator, const ir::Instruction& instruction, int lane) {
    using enum ir::Op;
    const auto real = [&](ir::Value value) { return value ? at(evaluator, value.id, lane) : 0; };
    const auto& [a, b, c] = instruction.operands;
    const ir::Op op = instruction.op;
    if (op == Store) wide_[evaluator.placeOf(instruction.immediate)][lane] = real(a);
    if (!instruction.result || (op == Guard && instruction.kind != rp::Kind::Float)) return;
    Word& word = evaluator.values(instruction.result.id)[lane];
    if (op == FloatToSigned || op == FloatToUnsigned) {
      if (std::abs(real(a)) < 0x1p31 && (op == FloatToSigned || real(a) > 0))
        word = wordFor(Numbers::Signed, std::trunc(real(a)));
      return;
    }
    std::optional<double> value = float64Operation(op, real(a), real(b), real(c));
    if (instruction.kind != rp::Kind::Float) {
      if (value) word = static_cast<Word>(*value);
      return;
    }
    const Word first = a ? evaluator.values(a.id)[lane] : 0;
    if (op == Select) value = real(first != 0 ? b : c);
    if (op == SignedToFloat) value = asInt(first);
    if (op == UnsignedToFloat) value = first;
    if (op == Load) value = at(evaluator, evaluator.placeOf(instruction.immediate), lane);
    if (op == Dot) {
      const ir::Value* pairs = &evaluator.shader().dotOperands[instruction.immediate];
      value = 0;
      for (std::size_t i = 0; i < instruction.mode; ++i)
        *value += real(pairs[2 * i]) * real(pairs[2 * i + 1]);
    }
    wide_[instruction.result.id][lane] = value.value_or(asFloat(word));
    if (value) word = wordOf(narrowed(*value));
  }

  std::vector<std::array<double, kShaderLanes>> wide_;
  bool perDraw_ = true;
};

}  // namespace

Word wordFor(Numbers numbers, double value) {
  return numbers == Numbers::Float ? wordOf(static_cast<float>(value))
                                   : static_cast<Word>(static_cast<std::int64_t>(value));
}

double valueIn(Numbers numbers, Word word) {
  if (numbers == Numbers::Float) return asFloat(word);
  return numbers == Numbers::Signed ? static_cast<double>(asInt(word)) : word;
}

std::vector<std::array<double, 4>> inFloat64(const OwnFunction& function,
                                             std::span<const InputRow> rows) {
  const std::vector<OwnInput> inputs = function.inputs();
  Float64Shadow shadow(*function.shader);
  OwnMachine machine(function, Domain::Nominal, shadow);
  std::vector<std::array<double, 4>> results(rows.size());
  for (std::size_t first = 0; first < rows.size(); first += kShaderLanes) {
    const std::size_t lanes = std::min<std::size_t>(kShaderLanes, rows.size() - first);
    machine.run(lanes, [&](std::size_t input, std::size_t lane) {
      const Word word = wordFor(inputs[input].numbers, rows[first + lane][input]);
      return WordRange{word, word};
    });
    for (const auto& [port, variable] : function.shader->outputs) {
      const std::uint32_t place = machine.evaluator.placeOf(variable.id);
      for (int lane = 0; lane < static_cast<int>(lanes); ++lane) {
        results[first + lane][port.component] =
            port.kind == rp::Kind::Float
                ? shadow.at(machine.evaluator, place, lane)
                : valueIn(function.result.numbers, machine.evaluator.values(place)[lane]);
      }
    }
  }
  return results;
}

}  // namespace rp::precision
