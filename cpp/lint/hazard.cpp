#include "lint/hazard.hpp"

namespace rp::lint {

HazardText textOf(Hazard hazard) {
  constexpr std::string_view kDomain = "outside-domain";
  constexpr std::string_view kFixOfExtrapolation =
      "Interpolate it at the centroid (`centroid` in GLSL, `@interpolate(perspective, centroid)` "
      "in WGSL), or clamp it before use.";
  switch (hazard) {
    case Hazard::NegativeBase:
      return {kDomain, "pow() of a negative base is undefined, even with a whole exponent.",
              "Write pow(max(x, 0.0), y), or pow(abs(x), y), or x * x for a square."};
    case Hazard::ZeroBase:
      return {kDomain, "pow() of zero is undefined unless its exponent is positive.",
              "Keep the base above zero, as in pow(max(x, 1e-6), y)."};
    case Hazard::NegativeRoot:
      return {kDomain,
              "A square root is undefined below zero, and an inverse square root at zero too.",
              "Write sqrt(max(x, 0.0)), or keep the operand of an inverse square root above zero."};
    case Hazard::Logarithm:
      return {kDomain, "A logarithm is undefined at zero and below.", "Write log(max(x, 1e-30))."};
    case Hazard::ArcSine:
      return {kDomain, "asin() and acos() are undefined outside -1 to 1.",
              "Write acos(clamp(x, -1.0, 1.0)), even for the dot product of unit vectors."};
    case Hazard::ArcTangent:
      return {kDomain, "The angle of the point 0, 0 is undefined.",
              "Choose an angle yourself where both operands are zero."};
    case Hazard::ZeroDivisor:
      return {kDomain, "This divides by zero, and the result is undefined.",
              "Keep the divisor away from zero, or choose a result yourself where it is zero."};
    case Hazard::ZeroLength:
      return {kDomain, "normalize() of a vector of no length is undefined.",
              "Test dot(v, v) first, and choose a direction yourself where it is zero."};
    case Hazard::Singular:
      return {kDomain, "inverse() of a singular matrix is undefined.",
              "Test the determinant first. A scale of zero along any axis has no inverse."};
    case Hazard::Overflow:
      return {kDomain,
              "This overflows. In WGSL the result may then be any value, not just infinity.",
              "Limit the operand first, as in exp(min(x, 80.0))."};
    case Hazard::InvalidOperation:
      return {
          kDomain,
          "An infinity meets an operation that has no result for it, such as 0 * inf or inf / inf.",
          "Limit the value that overflows, or the divisor that reaches zero, before this line."};
    case Hazard::ReversedEdges:
      return {kDomain,
              "In GLSL, smoothstep() is undefined unless its first edge is below its second.",
              "Write 1.0 - smoothstep(low, high, x), with low < high."};
    case Hazard::ReversedLimits:
      return {kDomain, "clamp() has no one result when its lower limit is above its upper one.",
              "Order the limits, or write out the min() and max() that you mean."};
    case Hazard::IntegerOperation:
      return {
          kDomain,
          "GLSL does not define this integer result: a division by zero, % with a negative "
          "operand, a shift outside 0 to 31, or a negative number as uint.",
          "Bring the operands into range first, for instance by adding a multiple of the modulus."};
    case Hazard::Conversion:
      return {kDomain, "This number does not fit the integer that it is converted to.",
              "Clamp it before converting it."};
    case Hazard::Index:
      return {"out-of-bounds",
              "The index is outside its array. A device may use any element, or zero.",
              "Clamp the index, or test it before the access."};
    case Hazard::TexelFetch:
      return {"out-of-bounds",
              "The texel is outside its texture. Devices differ on what such a load gives.",
              "Clamp the coordinates to the texture's size less one."};
    case Hazard::Derivative:
      return {"non-uniform-derivative",
              "A derivative is taken while other pixels of its 2x2 block are on another path, "
              "which is undefined.",
              "Take the derivative before the branch, the return or the loop."};
    case Hazard::ImplicitLevel:
      return {"non-uniform-derivative",
              "A texture's level is chosen while other pixels of its 2x2 block are on another "
              "path, which is undefined.",
              "Sample before the branch, or give the level or the gradients yourself."};
    case Hazard::Unwritten:
      return {"unwritten-output",
              "An output of the shader is read or left without a value: a colour or one of its "
              "channels, a "
              "varying, the depth or the point size.",
              "Write it on every path. Points need gl_PointSize, and a target with alpha needs "
              "four channels."};
    case Hazard::MissingReturn:
      return {"unwritten-output",
              "This function ends without a return, so its result is undefined.",
              "Return a value on every path."};
    case Hazard::ExtrapolatedOperand:
      return {"extrapolated-varying",
              "With multisampling, this varying is taken at pixel centres outside its triangle, "
              "where it leaves the domain of a function.",
              kFixOfExtrapolation};
    case Hazard::Extrapolated:
      return {"extrapolated-varying",
              "With multisampling, this varying is taken at pixel centres outside its triangle, "
              "beyond the values at its corners.",
              kFixOfExtrapolation};
    case Hazard::Jump:
      return {"jump-at-boundary",
              "A floor, fract, mod, comparison or conversion to an integer is taken exactly where "
              "its result jumps, so rounding decides it.",
              "Move the boundary away from the values that occur, as in floor(x + 0.5). Pass an id "
              "as a flat varying, and use integers for mod."};
    case Hazard::NearestTexel:
      return {"nearest-between-texels",
              "A nearest-filtered lookup falls exactly between two texels, so rounding decides "
              "which it gets.",
              "Aim at texel centres: snap the sprite or its offset to whole pixels, or load the "
              "texel by its integer coordinates."};
    case Hazard::DepthFight:
      return {"depth-fight",
              "This draw lies in or very near the plane of a surface that is already there, so "
              "rounding decides which shows.",
              "Move one of them, give it a depth bias (polygon offset) with a slope factor, or "
              "draw it without a depth test. If they are apart already, bring the near and far "
              "planes closer together."};
    case Hazard::DepthPrecision:
      return {
          "depth-precision",
          "The depth buffer cannot tell this draw from a surface at another distance.",
          "Move the near plane out, use a finer depth format, or reverse depth in a float format."};
    case Hazard::NotInvariant:
      return {"not-invariant",
              "This draw needs the very depth that another program wrote, and a compiler may round "
              "the two positions differently.",
              "Declare the position invariant in both vertex shaders (`invariant gl_Position;` or "
              "`@invariant`), and compute it in the same way."};
    case Hazard::Trigonometry:
      return {"unbounded-error",
              "The permitted error of sin() or cos() is magnified until it shows, as in a sine "
              "hash, or the angle is too large to have a bound.",
              "Use an integer hash or a texture for noise. Reduce a large angle on the CPU, in "
              "double precision."};
    case Hazard::LowPrecision:
      return {"low-precision",
              "At the least size that GLSL ES permits for mediump or lowp, this overflows or loses "
              "visible precision. Phones use about that size.",
              "Declare it highp, or scale the values so that they stay small."};
    default:
      return {"unbounded-error", "The rounding of float32 here is magnified until it shows.",
              "Keep the numbers small, by subtracting a large offset or wrapping a clock on the "
              "CPU. Do not cancel or compare nearly equal values: a shadow map needs a bias."};
  }
}

}  // namespace rp::lint
