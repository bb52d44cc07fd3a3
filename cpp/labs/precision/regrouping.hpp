#pragma once

#include "numeric/interval.hpp"
#include "shader/evaluator.hpp"

namespace rp::precision {

// The evaluator takes sums and products as they are written. A compiler may reorder and regroup
// them, whatever their parentheses. This widens each result to what any order gives.
class Regrouping {
 public:
  Regrouping(const ir::Shader& shader, Language language);

  // After `instruction` has run in `lane`.
  void apply(Evaluator& evaluator, const ir::Instruction& instruction, int lane);
  void spread(std::uint32_t place);  // from lane 0 to the others

  int mostTerms() const { return mostTerms_; }
  int mostFactors() const { return mostFactors_; }

 private:
  // The least end of each term, summed. Rounding never reverses an order.
  struct LeastSum {
    double positive = 0;
    double negative = 0;
    double quantum = kInfinity;  // a power of two that divides every term

    static LeastSum of(float term);
    LeastSum operator+(const LeastSum& other) const;
    double inAnyOrder(int terms, const FloatFormat& format) const;
  };

  // How a value was made, if by a run of one of the two.
  struct Run {
    ir::Op op = ir::Op::Constant;  // Add, Multiply, or neither
    int count = 1;
    WordRange value;  // a join of two paths changes it, and so ends the run
    LeastSum low;
    LeastSum negatedHigh;
    ranges::ExactRange product{};
    double roundings = 0;  // operations that are not by a power of two
    bool divides = false;
    double largestPart = 1;  // of any subset of the factors
    double leastPart = 1;

    Run negated() const;
  };

  Run runAt(const Evaluator& evaluator, ir::Value operand, int lane, ir::Op op) const;
  FloatRange multiply(Run& a, Run b, const ir::Instruction& instruction, FloatRange written) const;

  Language language_;
  std::vector<std::array<Run, kShaderLanes>> runs_;
  int mostTerms_ = 0;
  int mostFactors_ = 0;
};

}  // namespace rp::precision
