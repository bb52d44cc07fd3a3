// The precision lab's shader. The host fills in the capitalized words, and declares `Number`.
// Inputs come from a texture, so that nothing can be folded, and results leave as integer bits.

@group(0) @binding(0) var inputs: texture_2d<u32>;
var<private> firstInput: u32;

fn word(index: u32) -> u32 {
  return textureLoad(inputs, vec2(index % 2048, index / 2048), 0).x;
}

// The texture starts with a zero that no compiler can see.
fn zero() -> u32 { return word(0); }
fn inputAt(index: u32) -> f32 { return bitcast<f32>(word(1 + firstInput + index)); }
fn columnAt(i: u32) -> vec4f { return vec4(inputAt(i), inputAt(i + 1), inputAt(i + 2), inputAt(i + 3)); }
fn matrixAt(i: u32) -> mat4x4f { return mat4x4(columnAt(i), columnAt(i + 4), columnAt(i + 8), columnAt(i + 12)); }

fn bitsOf(x: f32) -> u32 { return bitcast<u32>(x); }
fn fromBits(bits: u32) -> f32 { return bitcast<f32>(bits ^ zero()); }
// The same number, which can be neither fused nor regrouped with what follows.
fn opaque(x: f32) -> f32 { return fromBits(bitsOf(x)); }
// That many floats further from zero.
fn nudged(x: f32, steps: f32) -> f32 { return fromBits(bitsOf(x) + bitcast<u32>(i32(steps))); }

// x * y + z with one rounding, by Dekker's product, where the sum cancels.
fn fused(x: f32, y: f32, z: f32) -> f32 {
  let xHigh = fromBits(bitsOf(x) & 0xfffff000);
  let yHigh = fromBits(bitsOf(y) & 0xfffff000);
  let xLow = opaque(x - xHigh);
  let yLow = opaque(y - yHigh);
  let product = opaque(x * y);
  let lost = opaque(opaque(opaque(xHigh * yHigh - product) + xHigh * yLow) + xLow * yHigh) + xLow * yLow;
  return opaque(product + z) + opaque(lost);
}

fn pick(condition: bool, ifTrue: Number, otherwise: Number) -> Number { return select(otherwise, ifTrue, condition); }
fn remainder(x: Number, y: Number) -> Number { return x % y; }
fn fractionOf(x: Number) -> Number { return modf(x).fract; }

fn evaluate(pixel: vec2u, perspectiveValue: vec4f, linearValue: vec4f, flatValue: vec4f) -> vec4u {
  firstInput = (pixel.y / SAMPLE_SIDE * SAMPLES_ACROSS + pixel.x / SAMPLE_SIDE) * INPUTS_PER_SAMPLE;
  let furtherInX = pixel.x % 2 == 1;
  let furtherInY = pixel.y % 2 == 1;
  let a = Number(inputAt(0));
  let b = Number(inputAt(1));
  let c = Number(inputAt(2));
  let d = Number(inputAt(3));
  let e = Number(inputAt(4));
  let f = Number(inputAt(5));
  let g = Number(inputAt(6));
  let r = f32(RESULT_0);
  return vec4(bitsOf(r), bitsOf(f32(RESULT_1)), bitsOf(f32(RESULT_2)), bitsOf(f32(RESULT_3)));
}
