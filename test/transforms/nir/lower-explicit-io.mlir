// RUN: split-file %s %t
// RUN: tepui-opt %t/buffers.mlir --nir-lower-explicit-io | FileCheck %t/buffers.mlir
// RUN: tepui-opt %t/bounded.mlir --nir-lower-explicit-io='format=bounded-global64' | FileCheck %t/bounded.mlir
// RUN: tepui-opt %t/pointers.mlir --nir-lower-explicit-io='modes=global format=global64' | FileCheck %t/pointers.mlir --check-prefix=GLOBAL
// RUN: tepui-opt %t/pointers.mlir --nir-lower-explicit-io='modes=global format=index-offset' | FileCheck %t/pointers.mlir --check-prefix=INDEX
// RUN: tepui-opt %t/shared.mlir --nir-lower-explicit-types --nir-lower-explicit-io='modes=shared format=offset32' | FileCheck %t/shared.mlir

//--- buffers.mlir
!rest = !nir.array<? x i1, stride 12>
!block = !nir.struct<!nir.matrix<2 x vector<2xf32>, stride 16, row_major> at 8, !rest at 48>
!blocks = !nir.ptr<!nir.array<4 x !block>, ssbo>
// CHECK: %[[I:.*]] = nir.system_value
// CHECK: %[[BUFFER:.*]] = nir.descriptor non_uniform %{{.*}}[%[[I]]]
// CHECK-NEXT: nir.load_mem ssbo(%[[BUFFER]] : !nir.buffer) [12 + {{.*}} coherent : f32
// CHECK-NEXT: nir.load_mem ssbo(%[[BUFFER]] : !nir.buffer) [28 + {{.*}} coherent : f32
// CHECK: %[[SIZE:.*]] = nir.buffer_size
// CHECK: %[[LENGTH:.*]] = nir.udiv
// CHECK: %[[OFFSET:.*]] = nir.imul %[[LENGTH]]
// CHECK: %[[WORD:.*]] = nir.u2u %{{.*}} : (i1) -> i32
// CHECK-NEXT: nir.store_mem ssbo({{.*}}) [48 + %[[OFFSET]] : i32] align 4, %[[WORD]]
nir.shader compute "buffers" {
  %0 = nir.const 0 : i32
  %1 = nir.const 1 : i32
  %v = nir.var set 0 binding 0 : !blocks
  %i = nir.system_value local_index : i32
  %column = nir.deref non_uniform %v[%i, %0, %1] : (!blocks, i32, i32, i32) -> !nir.ptr<vector<2xf32>, ssbo>
  %x = nir.load coherent %column : !nir.ptr<vector<2xf32>, ssbo>
  %dot = nir.fdot %x, %x : (vector<2xf32>, vector<2xf32>) -> f32
  %flag = nir.fisnan %dot : (f32) -> i1
  %rest = nir.deref %v[%0, %1] : (!blocks, i32, i32) -> !nir.ptr<!rest, ssbo>
  %length = nir.array_length %rest : !nir.ptr<!rest, ssbo>
  %p = nir.deref %rest[%length] : (!nir.ptr<!rest, ssbo>, i32) -> !nir.ptr<i1, ssbo>
  nir.store %p, %flag : !nir.ptr<i1, ssbo>
  nir.return
}

//--- bounded.mlir
!block = !nir.ptr<!nir.struct<!nir.array<? x f32, stride 4> at 0>, ssbo>
// CHECK: nir.buffer_size
// CHECK: %[[X:.*]] = nir.if %[[FITS:.*]] -> f32 {
// CHECK: nir.load_mem global [0 + %{{.*}} : i64]
// CHECK: nir.if %[[FITS]] {
// CHECK: nir.atomic_mem fadd global [%{{.*}} : i64] (%[[X]] : f32)
nir.shader compute "bounded" {
  %0 = nir.const 0 : i32
  %v = nir.var set 0 binding 0 : !block
  %i = nir.system_value local_index : i32
  %p = nir.deref %v[%0, %i] : (!block, i32, i32) -> !nir.ptr<f32, ssbo>
  %x = nir.load %p : !nir.ptr<f32, ssbo>
  %old = nir.atomic fadd %p, %x : (!nir.ptr<f32, ssbo>, f32) -> f32
  nir.return
}

//--- pointers.mlir
!ptr = !nir.ptr<f32, global>
// GLOBAL: %[[ADDRESS:.*]] = nir.if %{{.*}} -> i64
// GLOBAL-NOT: nir.ptr_
// GLOBAL: nir.store_mem global [0 + %{{.*}} : i64] align 16
// INDEX: nir.if %{{.*}} -> i64
// INDEX: nir.store_mem global(%{{.*}} : i32) [0 + %{{.*}} : i32] align 16
nir.shader kernel "pointers" {
  %x = nir.const 1.0 : f32
  %argument = nir.var : !nir.ptr<i64, kernel_input>
  %address = nir.load %argument : !nir.ptr<i64, kernel_input>
  %base = nir.ptr_cast %address : i64 to !ptr
  %i = nir.system_value local_index : i32
  %c = nir.subgroup elect() : () -> i1
  %p = nir.if %c -> !ptr {
    %stepped = nir.ptr_offset %base[%i] stride 16 : !ptr, i32
    nir.yield %stepped : !ptr
  } else {
    nir.yield %base : !ptr
  }
  nir.store %p, %x align 16 : !ptr
  nir.return
}

//--- shared.mlir
// CHECK: shared_size 16
// CHECK: nir.store_mem shared [12 + {{.*}} : f32
nir.shader compute "shared" {
  %two = nir.const 2 : i32
  %x = nir.const 1.0 : f32
  %byte = nir.var : !nir.ptr<i8, shared>
  %v = nir.var : !nir.ptr<vector<3xf32>, shared>
  %p = nir.deref %v[%two] : (!nir.ptr<vector<3xf32>, shared>, i32) -> !nir.ptr<f32, shared>
  nir.store %p, %x : !nir.ptr<f32, shared>
  nir.return
}
