// probe.wgsl and probe-draw.wgsl in GLSL ES. It also takes WGSL's names for functions.

precision highp float;
precision highp int;
uniform highp usampler2D inputs;
uint firstInput = 0u;

uint word(uint index) {
  return texelFetch(inputs, ivec2(index % 2048u, index / 2048u), 0).x;
}

uint zero() { return word(0u); }
float inputAt(int index) { return uintBitsToFloat(word(1u + firstInput + uint(index))); }
vec4 columnAt(int i) { return vec4(inputAt(i), inputAt(i + 1), inputAt(i + 2), inputAt(i + 3)); }
mat4 matrixAt(int i) { return mat4(columnAt(i), columnAt(i + 4), columnAt(i + 8), columnAt(i + 12)); }

#ifdef VERTEX_STAGE

layout(location = 0) in vec4 position;
layout(location = 1) in vec4 value;
out vec4 perspectiveValue;
out vec4 valueTimesW;
flat out vec4 flatValue;
INVARIANT

void main() {
  gl_Position = CLIP;
  perspectiveValue = VARYING;
  valueTimesW = perspectiveValue * gl_Position.w;
  flatValue = perspectiveValue;
}

#else

#define f32 float
#define inverseSqrt inversesqrt
#define atan2 atan
#define round roundEven
#define faceForward faceforward
#define dpdx dFdx
#define dpdy dFdy
#define saturate(x) clamp(x, 0.0, 1.0)

uint bitsOf(float x) { return floatBitsToUint(x); }
float fromBits(uint bits) { return uintBitsToFloat(bits ^ zero()); }
float opaque(float x) { return fromBits(bitsOf(x)); }
float nudged(float x, float steps) { return fromBits(bitsOf(x) + uint(int(steps))); }

float fused(float x, float y, float z) {
  float xHigh = fromBits(bitsOf(x) & 0xfffff000u);
  float yHigh = fromBits(bitsOf(y) & 0xfffff000u);
  float xLow = opaque(x - xHigh);
  float yLow = opaque(y - yHigh);
  float product = opaque(x * y);
  float lost = opaque(opaque(opaque(xHigh * yHigh - product) + xHigh * yLow) + xLow * yHigh) + xLow * yLow;
  return opaque(product + z) + opaque(lost);
}

float pick(bool condition, float ifTrue, float otherwise) { return condition ? ifTrue : otherwise; }
float remainder(float x, float y) { return x - y * trunc(x / y); }
float fractionOf(float x) { float whole; return modf(x, whole); }
float fma(float x, float y, float z) { return x * y + z; }
float quantizeToF16(float x) { return unpackHalf2x16(packHalf2x16(vec2(x))).x; }

in vec4 perspectiveValue;
in vec4 valueTimesW;
flat in vec4 flatValue;
layout(location = 0) out uvec4 results;

void main() {
  uvec2 pixel = uvec2(gl_FragCoord.x, float(HEIGHT) - gl_FragCoord.y);
  firstInput = (pixel.y / SAMPLE_SIDE * SAMPLES_ACROSS + pixel.x / SAMPLE_SIDE) * INPUTS_PER_SAMPLE;
  bool furtherInX = pixel.x % 2u == 1u;
  bool furtherInY = uint(gl_FragCoord.y) % 2u == 1u;
  vec4 linearValue = valueTimesW * gl_FragCoord.w;
  NUMBER a = inputAt(0), b = inputAt(1), c = inputAt(2), d = inputAt(3);
  NUMBER e = inputAt(4), f = inputAt(5), g = inputAt(6);
  float r = float(RESULT_0);
  results = uvec4(bitsOf(r), bitsOf(float(RESULT_1)), bitsOf(float(RESULT_2)), bitsOf(float(RESULT_3)));
}

#endif
