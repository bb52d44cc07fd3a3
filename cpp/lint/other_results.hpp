#pragma once

#include <optional>
#include <span>

#include "lint/hazard.hpp"
#include "numeric/lanes.hpp"
#include "shader/ir.hpp"

// For one scalar operation: whether it is at a hazard, and what else a device may then give.
namespace rp::lint {

// The canonical value, and where rounding could have put it.
struct Traced {
  float value = 0;
  FloatRange range;
};

struct Violation {
  Hazard hazard;
  bool isBorderline = false;  // only by rounding
};

// The operations for which `violationOf` can give anything, and the hazards that it gives.
HazardSet domainHazardsOf(ir::Op op);
// `definesInfinity` is whether the language defines a division of anything but zero by zero.
std::optional<Violation> violationOf(const ir::Instruction& instruction, Traced a, Traced b,
                                     Word result, bool definesInfinity);

// In place of a result that is undefined. One of them is NaN, which a factor of zero cannot hide.
Word anyFloat(Word result, int variant);
// From -4 to 4, and most often small. It finds what only shows for a band of values.
Word scatteredFloat(Word key);

bool jumps(ir::Op op);
// The result on the other side of the jump, if rounding alone could get there.
std::optional<Word> acrossJump(ir::Op op, Traced a, Traced b, Word result);

// Another value in the range that the operation's result may lie in. As on a real device, the same
// operands give the same one.
float otherRounding(ir::Op op, float a, float b, float c, float result, int variant);
// The same for every lane of a sum, a difference or a product.
void otherRoundings(ir::Op op, const ShaderLanes& a, const ShaderLanes& b, ShaderLanes& results,
                    int variant);
float otherSum(std::span<const float> pairs, float result, int variant);

// As the least permitted mediump holds it, or the least lowp.
float atLeastPrecision(float value, bool isFixedPoint, int variant);

}  // namespace rp::lint
