// The length of a cube's direction does not count, so nothing normalizes it.
// RUN: glslang -V --quiet %s -o %t.spv
// RUN: tepui-run --strict --compare nir,r600 %t.spv
// RUN: tepuic --target r600 --listing %t.spv | FileCheck %s --implicit-check-not RECIPSQRT
// CHECK: CUBE
#version 450
layout(binding = 0) uniform samplerCube sky;
layout(location = 0) in vec3 direction;
layout(location = 0) out vec4 color;
void main() { color = textureLod(sky, normalize(direction) * vec3(1, -1, 1), 0); }
