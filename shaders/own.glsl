// own.wgsl in GLSL ES. The person's text comes last, where its macros can change nothing else.

precision highp float;
precision highp int;
uniform highp usampler2D rp_inputs;
layout(location = 0) out uvec4 rp_results;

uint rp_word(uint offset) {
  uvec2 pixel = uvec2(gl_FragCoord.x, float(HEIGHT) - gl_FragCoord.y);
  uint index = 1u + (pixel.y * SAMPLES_ACROSS + pixel.x) * INPUTS_PER_SAMPLE + offset;
  return texelFetch(rp_inputs, ivec2(index % 2048u, index / 2048u), 0).x;
}

#line 1
DECLARATIONS
void main() { rp_results = RESULT_0; }
