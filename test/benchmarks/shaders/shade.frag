#version 450
struct Light { vec4 position, color; };
layout(binding = 0) uniform Scene { Light lights[16]; vec3 eye; int count; };
layout(binding = 1) uniform sampler2D albedo;
layout(binding = 2) uniform sampler2DShadow shadows;
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec3 shadowCoord;
layout(location = 0) out vec4 color;

float visibility() {
  float sum = 0;
  for (int y = -1; y <= 1; ++y)
    for (int x = -1; x <= 1; ++x)
      sum += texture(shadows, shadowCoord + vec3(x, y, 0) / 1024);
  return sum / 9;
}

vec3 shade(Light light, vec3 n, vec3 base) {
  vec3 toLight = light.position.xyz - position;
  vec3 halfway = normalize(normalize(toLight) + normalize(eye - position));
  float diffuse = max(dot(n, normalize(toLight)), 0);
  if (diffuse == 0)
    return vec3(0);
  return light.color.rgb * (base * diffuse + pow(max(dot(n, halfway), 0), 32)) / dot(toLight, toLight);
}

void main() {
  vec4 base = texture(albedo, uv);
  if (base.a < 0.5)
    discard;
  vec3 sum = vec3(0);
  for (int i = 0; i < count; ++i)
    sum += shade(lights[i], normalize(normal), base.rgb);
  color = vec4(mix(0.1 * base.rgb, sum, visibility()), 1);
}
