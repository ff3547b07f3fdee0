// RUN: tepui-opt %s --nir-assign-locations | FileCheck %s --check-prefixes=CHECK,SLOTS
// RUN: tepui-opt %s --nir-assign-locations='unit=dwords modes=uniform,ubo' | FileCheck %s --check-prefix=DWORDS

// CHECK: "after_clip" location 0 driver_location 2
// CHECK: "after_vertices" location 1 driver_location 3
// SLOTS: "after_matrix" driver_location 3
// DWORDS: "after_matrix" driver_location 9
// DWORDS: "second_block" set 0 binding 1 driver_location 2
nir.shader geometry "main" {
  %0 = nir.var builtin clip_distance flags(per_vertex|compact) : !nir.ptr<!nir.array<3 x !nir.array<5 x f32>>, input>
  %1 = nir.var "after_clip" location 0 flags(per_vertex) : !nir.ptr<!nir.array<3 x f32>, input>
  %2 = nir.var "after_vertices" location 1 flags(per_vertex) : !nir.ptr<!nir.array<3 x f32>, input>
  %3 = nir.var : !nir.ptr<!nir.matrix<3 x vector<3xf32>>, uniform>
  %4 = nir.var set 0 binding 0 : !nir.ptr<!nir.array<2 x !nir.struct<f32 at 0>>, ubo>
  %5 = nir.var "after_matrix" : !nir.ptr<f32, uniform>
  %6 = nir.var "second_block" set 0 binding 1 : !nir.ptr<!nir.struct<f32 at 0>, ubo>
  nir.return
}
