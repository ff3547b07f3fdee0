#version 450
#extension GL_EXT_nonuniform_qualifier : require
// RUN: glslang -V --quiet %s -o %t.spv
// RUN: tepui-translate --import-spirv %t.spv | tepui-opt --nir-vars-to-ssa --nir-lower-explicit-io | FileCheck %s

layout(binding = 0) uniform texture2D textures[];
layout(binding = 1) uniform sampler samplers[2];
layout(binding = 2) readonly buffer Plain { int index; } plain;
layout(binding = 3) readonly buffer First { float x; } first;
layout(binding = 3) buffer Second { float x; } second;
layout(location = 0) flat in int which;
layout(location = 0) out vec4 color;

void main() {
  // CHECK: nir.descriptor non_uniform %textures
  // CHECK: nir.load_mem {{.*}} read_only : i32
  // CHECK: nir.descriptor %samplers
  color = texture(sampler2D(textures[nonuniformEXT(which)], samplers[plain.index]), vec2(0));
  // A buffer that another variable may write is not constant.
  // CHECK: nir.store_mem
  // CHECK: nir.load_mem {{.*}} align {{[0-9]+}} : f32
  second.x = 1;
  color.x = first.x;
}
