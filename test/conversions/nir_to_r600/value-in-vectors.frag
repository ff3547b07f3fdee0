// One value is used alone, twice in a vector, and in other channels of other vectors.
// RUN: glslang -V --quiet %s -o %t.spv
// RUN: tepui-run --strict --compare nir,r600 %t.spv
#version 450
layout(location = 0) in vec2 given;
layout(binding = 0) uniform sampler2D image;
layout(location = 0) out vec4 first;
layout(location = 1) out vec4 second;
layout(location = 2) out vec4 third;
void main() {
  float a = given.x + given.y, b = given.x * given.y;
  vec4 texel = textureLod(image, vec2(b, a), 0);
  first = vec4(a, b, a, a * a);
  second = vec4(texel.y, 1 - a, a, given.x);
  third = texel.wzyx + textureLod(image, vec2(a, texel.x), 0) * a;
}
