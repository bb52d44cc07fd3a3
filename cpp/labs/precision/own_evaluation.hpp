#pragma once

#include "labs/precision/domain.hpp"
#include "labs/precision/own_function.hpp"

// Runs a person's function in the evaluator that replays a page's shaders.
namespace rp::precision {

// A place in the text where conforming devices may part by more than rounding.
struct Freedom {
  // An exact jump has operands that no device rounds, so all take it at the same input.
  enum class Sort : std::uint8_t { Undefined, NoBound, Jump, ExactJump };
  Sort sort = Sort::Undefined;
  std::uint32_t line = 0;  // for OwnFunction::pieceAt
  std::string_view what;

  bool operator==(const Freedom&) const = default;
};
constexpr auto namesOf(Freedom::Sort) {
  return nameList("undefined", "no-bound", "jump", "exact-jump");
}

using FreedomSet = std::uint64_t;  // by index into RangeRun::freedoms
using InputSet = std::uint32_t;
using InputBox = std::vector<Interval>;  // a range for each input

// What any conforming device may give for the inputs in a box.
struct BoxResult {
  std::array<Interval, 4> ranges{};
  FreedomSet freedoms = 0;  // that may reach the result
  InputSet suspects = 0;    // that decide whether those do
};

class RangeRun {
 public:
  explicit RangeRun(const OwnFunction& function);
  RangeRun(const RangeRun&) = delete;
  RangeRun& operator=(const RangeRun&) = delete;
  ~RangeRun();

  // Of up to kShaderLanes boxes. The inputs behind the `known` freedoms are no suspects. Gives
  // nothing if it takes more than kMostSteps.
  std::vector<BoxResult> over(std::span<const InputBox> boxes, FreedomSet known);
  static constexpr std::size_t kMostSteps = 50'000;

  const std::vector<Freedom>& freedoms() const;
  FreedomSet freedomsOf(Freedom::Sort sort) const;
  std::size_t steps() const;  // instructions run so far
  // Sentences on the reassociations that the ranges allow for.
  std::vector<std::string> reassociations() const;

 private:
  class Watcher;
  std::unique_ptr<Watcher> watcher_;
};

// With every operation in float64, on the float32 inputs and constants.
std::vector<std::array<double, 4>> inFloat64(const OwnFunction& function,
                                             std::span<const InputRow> rows);

Word wordFor(Numbers numbers, double value);
double valueIn(Numbers numbers, Word word);

}  // namespace rp::precision
