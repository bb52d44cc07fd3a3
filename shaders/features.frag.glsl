#version 300 es
// Textures and lights a scene, as an 8-bit display image. The reference runs this same text.

precision highp float;
precision highp int;

layout(std140) uniform Uniforms {
  mat4 viewProjection;
  vec4 albedo; // with the opacity
  float ambient;
  float lightCount;
  float alphaCutoff;
  vec4 lights[8]; // world position, intensity
};

uniform highp sampler2D image;

in vec3 position;
in vec3 normal;
in vec3 color;
in vec2 uv;

out vec4 shown;

const float PI = 3.14159265358979;
// Keeps a zero normal, or a light on the surface, finite.
const float LEAST_SQUARED_LENGTH = 1e-30;
const float SRGB_KNEE = 0.0031308;

float lightAt(vec3 point, vec3 direction) {
  vec3 unitNormal = direction * inversesqrt(max(dot(direction, direction), LEAST_SQUARED_LENGTH));
  float light = ambient;
  for (int i = 0; i < int(lightCount); i++) {
    vec3 toLight = lights[i].xyz - point;
    float squaredDistance = max(dot(toLight, toLight), LEAST_SQUARED_LENGTH);
    float cosine = max(dot(unitNormal, toLight) * inversesqrt(squaredDistance), 0.0);
    light += lights[i].w * cosine / (PI * squaredDistance);
  }
  return light;
}

// c / (1 + c), then sRGB. With c in it only once, the range of the result stays narrow.
vec3 displayed(vec3 linear) {
  vec3 toned = 1.0 - 1.0 / (1.0 + max(linear, 0.0));
  return min(12.92 * toned, 1.055 * pow(max(toned, SRGB_KNEE), vec3(1.0 / 2.4)) - 0.055);
}

void main() {
  vec4 surface = albedo * texture(image, uv);
  if (alphaCutoff > 0.0 && surface.a < alphaCutoff) {
    discard;
  }
  shown = vec4(displayed(surface.rgb * color * lightAt(position, normal)), surface.a);
}
