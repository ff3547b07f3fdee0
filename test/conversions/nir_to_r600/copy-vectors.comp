// A fetched vector goes to memory from the register that it arrives in.
// RUN: glslang -V --quiet %s -o %t.spv
// RUN: tepuic %t.spv --target r600 --check --listing | FileCheck %s
// RUN: tepui-run --strict --compare nir,r600 %t.spv
// CHECK: VFETCH [[TEXEL:R[0-9]+]].xyzw
// CHECK: RAT{{.*}} [[TEXEL]]
#version 450
layout(binding = 0) readonly buffer In { vec4 texels[]; };
layout(binding = 1, rgba32f) writeonly uniform imageBuffer image;
void main() { imageStore(image, int(gl_WorkGroupID.x), texels[gl_WorkGroupID.x]); }
