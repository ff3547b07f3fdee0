#version 450
// The vertices of the surface that lighting.frag lights.

layout(push_constant) uniform Transforms {
  mat4 model;
  mat4 viewProjection;
};

layout(location = 0) in vec3 vertex;
layout(location = 1) in vec3 vertexNormal;
layout(location = 2) in vec2 vertexUv;
layout(location = 0) out vec3 position;
layout(location = 1) out vec3 normal;
layout(location = 2) out vec2 uv;

void main() {
  vec4 world = model * vec4(vertex, 1);
  position = world.xyz;
  normal = mat3(model) * vertexNormal;
  uv = vertexUv;
  gl_Position = viewProjection * world;
}
