#include "labs/precision/regrouping.hpp"

namespace rp::precision {

Regrouping::LeastSum Regrouping::LeastSum::of(float term) {
  if (term == 0) return {};
  const double lastPlace = powerOfTwo(std::countr_zero(wordOf(term) | 0x800000));
  return {std::max(term, 0.0F), std::max(-term, 0.0F), kF32.spacing(term) * lastPlace};
}

Regrouping::LeastSum Regrouping::LeastSum::operator+(const LeastSum& other) const {
  return {positive + other.positive, negative + other.negative, std::min(quantum, other.quantum)};
}

// Before the last rounding. No partial sum is larger than all the terms of one sign together.
double Regrouping::LeastSum::inAnyOrder(int terms, const FloatFormat& format) const {
  const double largest = std::max(positive, negative) * (1 + terms * format.spacing(1));
  if (largest > 2 * format.largest()) return -kInfinity;
  const double step = format.spacing(largest);
  const double least = positive - negative - (step <= quantum ? 0 : (terms - 2) * step);
  return negative == 0 ? std::max(least, 0.0) : least;
}

Regrouping::Run Regrouping::Run::negated() const {
  Run run = *this;
  std::swap(run.low, run.negatedHigh);
  run.product = {-product.high, -product.low};
  return run;
}

Regrouping::Regrouping(const ir::Shader& shader, Language language)
    : language_(language), runs_(shader.registerCount + shader.variables.size()) {}

void Regrouping::spread(std::uint32_t place) {
  runs_[place].fill(Run(runs_[place][0]));
}

Regrouping::Run Regrouping::runAt(const Evaluator& evaluator, ir::Value operand, int lane,
                                  ir::Op op) const {
  const Run& known = runs_[operand.id][lane];
  const WordRange value = evaluator.range(operand.id, lane);
  if (known.op == op && known.value == value) return known;
  const FloatRange x = value.floats();
  if (op == ir::Op::Add)
    return {.op = op, .low = LeastSum::of(x.low), .negatedHigh = LeastSum::of(-x.high)};
  return {.op = op,
          .product = {x.low, x.high},
          .largestPart = std::max(x.largestMagnitude(), 1.0F),
          .leastPart = std::min(ranges::abs(x).low, 1.0F)};
}

// Whatever the order, each operation adds its relative error once.
FloatRange Regrouping::multiply(Run& a, Run b, const ir::Instruction& instruction,
                                FloatRange written) const {
  const FloatFormat& format = instruction.precision == ir::Precision::High ? kF32 : kF16;
  const auto isPowerOfTwo = [](const Run& run) {
    return run.roundings == 0 && run.product.low == run.product.high &&
           (std::bit_cast<std::uint64_t>(run.product.low) << 12) == 0;
  };
  const bool divides = instruction.op == ir::Op::Divide;
  // GLSL ES may also multiply by the reciprocal.
  const double division = kDivisionRoundings + (language_ == Language::GlslEs ? 1 : 0);
  const bool scales = isPowerOfTwo(b) || (!divides && isPowerOfTwo(a));
  a.roundings += b.roundings + (scales ? 0 : 1);
  a.divides = a.divides || b.divides || (divides && !scales);
  if (divides) {
    b.product = {1 / b.product.high, 1 / b.product.low};
    std::tie(b.largestPart, b.leastPart) = std::pair(1 / b.leastPart, 1 / b.largestPart);
  }
  auto [low, high] = std::minmax({a.product.low * b.product.low, a.product.low * b.product.high,
                                  a.product.high * b.product.low, a.product.high * b.product.high});
  if (instruction.operands[0] == instruction.operands[1]) low = std::max(low, 0.0);
  a.product = {low, high};
  a.largestPart *= b.largestPart;
  a.leastPart *= b.leastPart;
  a.count += b.count;
  if (a.count == 2 && !(divides && language_ == Language::GlslEs)) return written;
  if (a.largestPart > format.largest()) return FloatRange::any();
  if (a.leastPart < format.leastNormal()) written = hull(written, {0, 0});
  // Every part of an exact product is exact.
  if (written.isPoint()) return written;
  // Beside a divisor any factor can become one, as in a / (b / c).
  const double summed = a.roundings * (a.divides ? division : 1) * format.spacing(1);
  const double error = summed * (1 + summed);
  return hull(written, ranges::rounded(low - std::abs(low) * error, high + std::abs(high) * error));
}

void Regrouping::apply(Evaluator& evaluator, const ir::Instruction& instruction, int lane) {
  using enum ir::Op;
  const ir::Value first = instruction.operands[0];
  const ir::Value second = instruction.operands[1];
  if (instruction.op == Store) {
    runs_[evaluator.placeOf(instruction.immediate)][lane] = runs_[first.id][lane];
    return;
  }
  if (!instruction.result) return;
  Run& run = runs_[instruction.result.id][lane];
  FloatRange range = evaluator.range(instruction.result.id, lane).floats();
  const bool half = instruction.precision != ir::Precision::High;
  if (instruction.op == Load) {
    run = runs_[evaluator.placeOf(instruction.immediate)][lane];
    return;
  }
  if (instruction.op == Negate && range.isBounded()) {
    run = runAt(evaluator, first, lane, runs_[first.id][lane].op == Add ? Add : Multiply).negated();
  } else if (instruction.op > Divide || !range.isBounded() ||
             !evaluator.range(second.id, lane).floats().isBounded()) {
    run.op = Constant;
    return;
  } else if (instruction.op <= Subtract) {
    run = runAt(evaluator, first, lane, Add);
    Run other = runAt(evaluator, second, lane, Add);
    if (instruction.op == Subtract) other = other.negated();
    run.low = run.low + other.low;
    run.negatedHigh = run.negatedHigh + other.negatedHigh;
    // A value that is added to itself again and again doubles its count each time.
    run.count = std::min(run.count + other.count, 1 << 20);
    mostTerms_ = std::max(mostTerms_, run.count);
    const FloatFormat& format = half ? kF16 : kF32;
    if (run.count > 2)
      range = hull(range, ranges::rounded(run.low.inAnyOrder(run.count, format),
                                          -run.negatedHigh.inAnyOrder(run.count, format)));
  } else {
    run = runAt(evaluator, first, lane, Multiply);
    range = multiply(run, runAt(evaluator, second, lane, Multiply), instruction, range);
    run.count = std::min(run.count, 1 << 20);
    mostFactors_ = std::max(mostFactors_, run.count);
  }
  run.value = WordRange::of(half ? ranges::toHalf(range) : range);
  evaluator.setRange(instruction.result.id, lane, run.value);
}

}  // namespace rp::precision
