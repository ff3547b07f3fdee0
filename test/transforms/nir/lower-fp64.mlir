// RUN: tepui-opt %s --nir-lower-fp64=ops=ffloor,ftrunc,fsqrt | FileCheck %s --implicit-check-not=i64
// RUN: tepui-opt %s --nir-lower-fp64 | FileCheck %s --check-prefix=SOFT

// Without any double arithmetic, doubles are only cast and selected.
// SOFT-NOT: = nir.f{{.*}}f64

nir.shader compute "main" {
  // CHECK-LABEL: @floor
  // CHECK-SAME: (%[[X:.*]]: f64,
  // CHECK: %[[WHOLE:.*]] = nir.bitcast %{{.*}} : (vector<2xi32>) -> f64
  // CHECK-NEXT: %[[BELOW:.*]] = nir.flt %[[X]], %[[WHOLE]]
  // CHECK-NEXT: %[[LESS:.*]] = nir.fadd %[[WHOLE]]
  // CHECK-NEXT: nir.select %[[BELOW]], %[[LESS]], %[[WHOLE]]
  // CHECK-NEXT: nir.ffloor %{{.*}} : f32
  nir.func @floor(%x: f64, %single: f32) -> (f64, f32) {
    %a = nir.ffloor %x : f64
    %b = nir.ffloor %single : f32
    nir.return %a, %b : f64, f32
  }

  // CHECK-LABEL: @root
  // CHECK: nir.frsq exact %{{.*}} : f32
  // CHECK-COUNT-5: nir.ffma exact %{{.*}} : f64
  // CHECK: nir.fdiv
  nir.func @root(%x: f64) -> i32 {
    %root = nir.fsqrt %x : f64
    %quotient = nir.fdiv %root, %x : f64
    %r = nir.f2i %quotient : (f64) -> i32
    nir.return %r : i32
  }
  nir.return
}
