// Lights a frozen frame. The host puts the version and LIGHT_SLOTS above this text.

precision highp float;
precision highp int;

layout(std140) uniform View {
  mat4 viewProjection;
  float ambient;
  vec4 lights[LIGHT_SLOTS]; // world position, intensity
};

layout(std140) uniform Material {
  vec3 albedo;
  float id;
  float lit;
  float usesFlatColor;
};

in vec3 position;
in vec3 normal;
in vec3 color;
flat in vec3 flatColor;

layout(location = 0) out vec4 colorAndId;
layout(location = 1) out vec4 positionAndDepth;

const float PI = 3.14159265358979;
// Keeps a zero normal, or a light on the surface, finite.
const float LEAST_SQUARED_LENGTH = 1e-30;

float lightAt(vec3 point, vec3 direction) {
  vec3 unitNormal = direction * inversesqrt(max(dot(direction, direction), LEAST_SQUARED_LENGTH));
  float light = ambient;
  for (int i = 0; i < LIGHT_SLOTS; i++) {
    vec3 toLight = lights[i].xyz - point;
    float squaredDistance = max(dot(toLight, toLight), LEAST_SQUARED_LENGTH);
    float cosine = max(dot(unitNormal, toLight) * inversesqrt(squaredDistance), 0.0);
    light += lights[i].w * cosine / (PI * squaredDistance);
  }
  return light;
}

void main() {
  mat3 here = mat3(position, normal, color);
  vec3 shaded = albedo * (usesFlatColor != 0.0 ? flatColor : here[2]);
  if (lit != 0.0) {
    shaded *= lightAt(here[0], here[1]);
  }
  colorAndId = vec4(shaded, id);
  positionAndDepth = vec4(here[0], gl_FragCoord.z);
}
