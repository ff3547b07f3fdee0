#version 450
layout(binding = 0) uniform Camera { mat4 projection, view, model; };
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 0) out vec3 worldNormal;
layout(location = 1) out vec2 texCoord;

void main() {
  worldNormal = normalize(mat3(model) * normal);
  texCoord = uv;
  gl_Position = projection * view * model * vec4(position, 1);
}
