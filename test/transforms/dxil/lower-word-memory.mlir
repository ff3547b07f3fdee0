// RUN: tepui-opt --dxil-lower-word-memory %s | FileCheck %s

// CHECK-LABEL: "rows"
nir.shader vertex "rows" {
  %zero = nir.const 0 : i32
  %block = nir.var binding 0 : !nir.ptr<!nir.struct<!nir.array<16 x f32, stride 4> at 0>, ubo>
  %out = nir.var location 0 : !nir.ptr<vector<2xf32>, output>
  %b = nir.descriptor %block[%zero] : !nir.ptr<!nir.struct<!nir.array<16 x f32, stride 4> at 0>, ubo> -> !nir.buffer
  // A vector that straddles two rows reads both.
  // CHECK: %[[FIRST:.*]] = nir.load_mem ubo{{.*}}[16 + {{.*}} align 16 : vector<4xf32>
  // CHECK: %[[SECOND:.*]] = nir.load_mem ubo{{.*}}[32 + {{.*}} align 16 : vector<4xf32>
  // CHECK: nir.vec %[[FIRST]][3], %[[SECOND]][0]
  %v = nir.load_mem ubo(%b : !nir.buffer)[28 + %zero : i32] align 4 : vector<2xf32>
  nir.store %out, %v : !nir.ptr<vector<2xf32>, output>
  // CHECK: %[[ROW:.*]] = nir.iand
  // CHECK: nir.load_mem ubo{{.*}}[0 + %[[ROW]] : i32] align 16
  // CHECK: nir.select
  %i = nir.system_value vertex_index : i32
  %w = nir.load_mem ubo(%b : !nir.buffer)[0 + %i : i32] align 4 : vector<2xf32>
  nir.store %out, %w : !nir.ptr<vector<2xf32>, output>
  nir.return
}

// CHECK-LABEL: "narrow"
nir.shader compute "narrow" group_size [1, 1, 1] shared_size 16 scratch_size 16 {
  // CHECK-DAG: %[[KEPT:.*]] = nir.const -65281 : i32
  // CHECK-DAG: %[[ADDED:.*]] = nir.const 1792 : i32
  %zero = nir.const 0 : i32
  %byte = nir.const 7 : i8
  // CHECK: nir.atomic_mem iand shared{{.*}}(%[[KEPT]] : i32)
  // CHECK: nir.atomic_mem ior shared{{.*}}(%[[ADDED]] : i32)
  nir.store_mem shared[1 + %zero : i32] align 4, %byte : i8
  // CHECK: %[[OLD:.*]] = nir.load_mem scratch
  // CHECK: nir.iand %[[OLD]], %[[KEPT]]
  // CHECK: nir.store_mem scratch
  nir.store_mem scratch[1 + %zero : i32] align 4, %byte : i8
  // Four bytes that fill a word need no atomics.
  // CHECK-NOT: atomic
  // CHECK: nir.store_mem shared [4 + {{.*}} : i32
  %bytes = nir.vec %byte, %byte, %byte, %byte : i8
  nir.store_mem shared[4 + %zero : i32] align 4, %bytes : vector<4xi8>
  // CHECK: nir.store_mem shared [8 + {{.*}} : i32
  // CHECK: nir.store_mem shared [12 + {{.*}} : i32
  %double = nir.const 1.0 : f64
  nir.store_mem shared[8 + %zero : i32] align 8, %double : f64
  nir.return
}
