// The samplers are combined ones, some in an array and some that compare, for dxil-split-samplers.
//
// RUN: glslang -V --quiet %s -o %t.spv
// RUN: tepui-run %t.spv --compare nir,nir --passes 'nir.shader(nir-lower-tex)' | FileCheck %s
// RUN: tepui-run %t.spv --compare nir,nir --passes 'nir.shader(nir-lower-explicit-io,dxil-split-samplers)' \
// RUN:   | FileCheck %s
// RUN: tepui-run %t.spv --compare nir,dxil | FileCheck %s
// CHECK: .spv pass

#version 450

layout(binding = 0) uniform sampler2D maps[2];
layout(binding = 2) uniform sampler2DShadow shadow;
layout(binding = 3) uniform Block { uint which; };
layout(location = 0) in vec4 place;
layout(location = 0) out vec4 results[4];

void main() {
  const ivec2 offsets[4] = {{0, 1}, {-2, 0}, {3, -1}, {1, 1}};
  results[0] = textureProj(maps[which & 1], vec3(place.xy, 1 + abs(place.z)));
  results[1] = texelFetchOffset(maps[0], ivec2(gl_FragCoord.xy) & 1, 0, ivec2(1, 2));
  results[2] = textureGatherOffsets(maps[1], place.xy, offsets, 2);
  results[3] = vec4(textureProj(shadow, vec4(place.xyz, 1.5)));
}
