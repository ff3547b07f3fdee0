#version 450
// RUN: glslang -V --quiet %s -o %t.spv
// RUN: %dxil-ir %t.spv | FileCheck %s
// RUN: tepuic %t.spv -o %t.dxil --root-signature %t.root
// RUN: tepuic %t.spv -o %t.68.dxil --shader-model 6.8
// RUN: tepuic %t.spv -o %t.14.dxil --validator-version 1.4
// RUN: %validate --root-signature %t.root %t.dxil %t.68.dxil %t.14.dxil
#extension GL_EXT_nonuniform_qualifier : require

// Blocks with one binding share a range, which is writable because one of them is.
// CHECK: dxil.resource <name = {{.*}}, class = uav, register = 1, binding = 1>
// CHECK-NOT: binding = 1>
layout(binding = 1) readonly buffer Floats { float floats[]; };
layout(binding = 1) buffer Words { uint words[]; };
// CHECK: dxil.resource <name = table, register = 2, binding = 2>
layout(binding = 2) readonly buffer Table { vec4 row; } table;
// CHECK: dxil.resource <name = large, register = 3, role = LargeUniformBlock, binding = 3>
layout(binding = 3) uniform Large { vec4 rows[5000]; } large;
// CHECK: dxil.resource <name = faces, class = uav, kind = Texture2DArray, register = 4, type = unorm, components = 2, coherent
layout(binding = 4, rg8) coherent uniform imageCube faces;
// CHECK: dxil.resource <name = texels, kind = TypedBuffer, register = 5, type = i32
layout(binding = 5) uniform isamplerBuffer texels;
// CHECK: dxil.resource <name = attachment, kind = Texture2DMS, register = 6
layout(binding = 6, input_attachment_index = 0) uniform subpassInputMS attachment;
// CHECK: dxil.resource <name = shadow, kind = Texture2D, space = 1, type = f32
// CHECK: dxil.resource <name = shadow, class = sampler, kind = Sampler, space = 1, comparison
layout(set = 1, binding = 0) uniform sampler2DShadow shadow;
// CHECK: dxil.resource <name = "push constants", class = cbv, kind = CBuffer, space = 30, size = 16
layout(push_constant) uniform Push { int which; };
// CHECK: %[[MAPS:.*]] = dxil.resource <name = maps, kind = Texture2D, space = 2000302, count = 4294967295
// CHECK: dxil.resource <name = maps, class = sampler, kind = Sampler, space = 2000314, count = 4294967295
layout(set = 1, binding = 3) uniform sampler2D maps[];
// An array of one is indexed statically.
// CHECK: %[[ONE:.*]] = dxil.resource <name = one, class = cbv, kind = CBuffer, space = 3000013, size = 16
layout(set = 2, binding = 0) uniform One { vec4 tint; } one[1];

layout(location = 0) flat in int index;
layout(location = 0) out vec4 color;

// CHECK-DAG: dxil.handle %[[ONE]]{{$}}
// CHECK-DAG: dxil.handle %[[MAPS]][%{{.*}}] nonuniform
void main() {
  words[0] = uint(floats[index]);
  color = table.row + large.rows[index] + imageLoad(faces, ivec3(index)) + texelFetch(texels, which);
  color += subpassLoad(attachment, 1) + texture(shadow, color.xyz) + one[which].tint;
  color += texture(maps[nonuniformEXT(index)], color.xy) + imageSize(faces).x;
}
