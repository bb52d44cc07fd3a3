// Transforms a frozen frame. The host puts the version and LIGHT_SLOTS above this text.

layout(std140) uniform View {
  mat4 viewProjection;
  float ambient;
  vec4 lights[LIGHT_SLOTS]; // world position, intensity
};

layout(location = 0) in vec3 inPosition;
layout(location = 1) in vec3 inNormal;
layout(location = 2) in vec3 inColor;

out vec3 position;
out vec3 normal;
out vec3 color;
flat out vec3 flatColor;

void main() {
  position = inPosition;
  normal = inNormal;
  color = inColor;
  flatColor = inColor;

  // The matrix gives depth 0..1, and WebGL clips to -1..1.
  vec4 clip = viewProjection * vec4(inPosition, 1.0);
  clip.z = 2.0 * clip.z - clip.w;
  gl_Position = clip;
}
