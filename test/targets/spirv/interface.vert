#version 450
// RUN: glslang -V --quiet -g %s -o %t.spv
// RUN: tepui-translate --import-spirv %t.spv --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s

layout(constant_id = 3) const int count = 2;
layout(location = 1, component = 2) in ivec2 id;
layout(location = 4) out Block {
  mat2 first;
  flat float second;
} block;
layout(set = 1, binding = 2, row_major) uniform Scene { mat3x2 matrices[count]; } scene;
layout(binding = 5) uniform sampler2D neverUsed;

// CHECK-NOT: binding 5
// CHECK-DAG: nir.spec_const 3 "count" = 2 : i32
// CHECK-DAG: nir.var "id" location 1 component 2 flags(signed) : !nir.ptr<vector<2xi32>, input>
// CHECK-DAG: nir.var "block" location 4 : !nir.ptr<!nir.matrix<2 x vector<2xf32>>, output>
// CHECK-DAG: nir.var "block" location 6 flags(flat) : !nir.ptr<f32, output>
// CHECK-DAG: nir.var "scene" set 1 binding 2 : {{.*}}!nir.array<spec {{[0-9]+}} x !nir.matrix<3 x vector<2xf32>, stride 16, row_major>, stride 32>
// CHECK-DAG: nir.var builtin position
// CHECK-NOT: point_size
void main() {
  // CHECK: nir.system_value vertex_index : i32 loc("{{.*}}interface.vert":[[@LINE+1]]:0)
  vec2 column = scene.matrices[id.x][gl_VertexIndex];
  // CHECK: nir.fmul exact
  precise vec2 square = column * column;
  gl_Position = vec4(square, 0, 1);
}
