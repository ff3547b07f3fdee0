// RUN: tepui-opt %s --nir-lower-memcpy | FileCheck %s --implicit-check-not=nir.copy

!laid = !nir.ptr<!nir.struct<i32 at 0, !nir.matrix<2 x vector<2xf32>, stride 16> at 16>, ubo>
!plain = !nir.ptr<!nir.struct<i32, !nir.matrix<2 x vector<2xf32>>>, function>
!large = !nir.ptr<!nir.array<300 x i32>, shared>
!bytes = !nir.ptr<i8, global>

nir.shader kernel "main" {
  %large = nir.var : !large

  // CHECK-LABEL: @object
  // CHECK: nir.load %{{.*}} : !nir.ptr<i32, ubo>
  // CHECK-COUNT-2: nir.store %{{.*}} : !nir.ptr<vector<2xf32>, function>
  nir.func @object(%to: !plain, %from: !laid) {
    nir.copy %to, %from : !plain, !laid
    nir.return
  }

  // CHECK-LABEL: @large
  // CHECK: nir.loop
  // CHECK: nir.store %{{.*}} : !nir.ptr<i32, shared>
  nir.func @large(%to: !large) {
    nir.copy %to, %large : !large, !large
    nir.return
  }

  // Only a variable is known to be aligned.
  // CHECK-LABEL: @known_size
  // CHECK: nir.load %{{.*}} align 4 : !nir.ptr<i32, shared>
  // CHECK: nir.store %{{.*}} align 1 : !nir.ptr<i32, global>
  // CHECK-COUNT-2: nir.store %{{.*}} : !nir.ptr<i8, global>
  // CHECK-NEXT: nir.return
  nir.func @known_size(%to: !bytes) {
    %six = nir.const 6 : i32
    nir.copy %to, %large size %six : i32 : !bytes, !large
    nir.return
  }

  // CHECK-LABEL: @unknown_size
  // CHECK: nir.loop (%{{.*}}: i64
  // CHECK: nir.store %{{.*}} : !nir.ptr<i32, global>
  // CHECK: nir.loop (%{{.*}}: i64
  // CHECK: nir.store %{{.*}} : !nir.ptr<i8, global>
  nir.func @unknown_size(%to: !bytes, %from: !bytes, %size: i64) {
    nir.copy %to, %from size %size : i64 : !bytes, !bytes
    nir.return
  }
  nir.return
}
