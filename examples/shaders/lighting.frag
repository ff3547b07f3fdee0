#version 450
// A textured surface under a few point lights.

struct Light {
  vec3 position;
  float radius;
  vec3 color;
};

layout(set = 0, binding = 0) uniform Scene {
  vec3 eye;
  int lightCount;
  Light lights[8];
} scene;
layout(set = 1, binding = 0) uniform sampler2D albedo;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 0) out vec4 color;

vec3 shade(Light light, vec3 n, vec3 base) {
  vec3 toLight = light.position - position;
  float falloff = 1.0 - length(toLight) / light.radius;
  if (falloff <= 0.0)
    return vec3(0.0);
  vec3 l = normalize(toLight);
  vec3 h = normalize(l + normalize(scene.eye - position));
  float highlight = pow(max(dot(n, h), 0.0), 32.0);
  return light.color * falloff * (base * max(dot(n, l), 0.0) + highlight);
}

void main() {
  vec4 base = texture(albedo, uv);
  if (base.a < 0.5)
    discard;
  vec3 sum = 0.05 * base.rgb;
  for (int i = 0; i < scene.lightCount; ++i)
    sum += shade(scene.lights[i], normalize(normal), base.rgb);
  color = vec4(sum, 1.0);
}
