#pragma once

#include "shader/evaluator.hpp"

namespace rp {

// Follows a nominal run as an observer, and keeps beside each float the range that rounding alone
// could put it in. Unlike the ranged domain, it stays on the nominal path: a jump, a branch or an
// undefined result starts afresh from the nominal value, so a range never owes its width to one.
class RangeTrace {
 public:
  // Every input is exact until `widen` says otherwise.
  void start(Evaluator& evaluator);
  void follow(Evaluator& evaluator, const ir::Instruction& instruction);

  FloatRange at(std::uint32_t place, int lane) const {
    return {ranges_[place].low[lane], ranges_[place].high[lane]};
  }
  void widen(std::uint32_t place, int lane, FloatRange range) {
    ranges_[place].low[lane] = std::min(ranges_[place].low[lane], range.low);
    ranges_[place].high[lane] = std::max(ranges_[place].high[lane], range.high);
  }
  // After an observer has changed the value there.
  void restart(Evaluator& evaluator, std::uint32_t place, LaneMask lanes);

 private:
  struct LaneRanges {
    std::array<float, kShaderLanes> low;
    std::array<float, kShaderLanes> high;
  };

  void makeExact(Evaluator& evaluator, std::uint32_t place);
  void followFloat(Evaluator& evaluator, const ir::Instruction& instruction);
  void followDot(Evaluator& evaluator, const ir::Instruction& instruction);
  void followSlope(Evaluator& evaluator, const ir::Instruction& instruction);

  std::vector<LaneRanges> ranges_;  // by place
  bool hasStarted_ = false;
  bool lastTexelIsRounded_ = false;
};

}  // namespace rp
