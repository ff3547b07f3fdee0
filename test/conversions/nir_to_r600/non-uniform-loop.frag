// A non-uniform index into a long array of descriptors is found by a loop, with one fetch in it.
// RUN: glslang -V --quiet %s -o %t.spv
// RUN: tepuic %t.spv --target r600 --listing | FileCheck %s
// RUN: tepui-run --strict --compare nir,r600 %t.spv
// RUN: tepui-run --strict --compare nir,r600 --chip cayman %t.spv
// CHECK: LOOP_START
// CHECK: SAMPLE_L
// CHECK-NOT: SAMPLE_L
#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) uniform sampler2D textures[7];
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() { color = textureLod(textures[nonuniformEXT(uint(gl_FragCoord.x) % 7)], uv, 0); }
