#version 300 es
// Transforms a scene that has textures, blending, lines or points. The reference runs this same text.

layout(std140) uniform Uniforms {
  mat4 viewProjection;
  vec4 albedo; // with the opacity
  float ambient;
  float lightCount;
  float alphaCutoff;
  vec4 lights[8]; // world position, intensity
};

layout(location = 0) in vec3 inPosition;
layout(location = 1) in vec3 inNormal;
layout(location = 2) in vec3 inColor;
layout(location = 3) in vec2 inUv;

out vec3 position;
out vec3 normal;
out vec3 color;
out vec2 uv;

void main() {
  position = inPosition;
  normal = inNormal;
  color = inColor;
  uv = inUv;

  // The matrix gives depth 0..1, and WebGL clips to -1..1.
  vec4 clip = viewProjection * vec4(inPosition, 1.0);
  clip.z = 2.0 * clip.z - clip.w;
  gl_Position = clip;
  gl_PointSize = 1.0; // WebGPU has no other
}
