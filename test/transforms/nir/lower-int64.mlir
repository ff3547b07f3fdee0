// RUN: tepui-opt %s --nir-lower-int64 | FileCheck %s

nir.shader compute "main" {
  // CHECK-LABEL: @sum
  // CHECK: nir.uadd_carry %{{.*}} : i32
  // CHECK-NOT: i64
  // CHECK: nir.ixor %{{.*}} : i32
  // CHECK: nir.bitcast %{{.*}} : (vector<2xi32>) -> i64
  nir.func @sum(%x: i64, %y: i64) -> i64 {
    %sum = nir.iadd %x, %y : i64
    %r = nir.ixor %sum, %x : i64
    nir.return %r : i64
  }

  // CHECK-LABEL: @nothing_wide_is_left
  // CHECK-NOT: i64
  // CHECK: nir.loop
  // CHECK-NOT: i64
  // CHECK: nir.switch %{{.*}} : i32 -> (i32, i32)
  // CHECK-NEXT: case [0, 1]
  // CHECK-NOT: i64
  // CHECK: nir.return
  nir.func @nothing_wide_is_left(%f: f32, %i: i32) -> f32 {
    %x = nir.f2i saturate %f : (f32) -> i64
    %y = nir.i2i %i : (i32) -> i64
    %high = nir.imul_high %x, %y : i64
    %rest = nir.imod %high, %y : i64
    %chosen = nir.switch %rest : i64 -> i64
    case [7, 4294967296] {
      %turned = nir.rotl %x, %i : (i64, i32) -> i64
      nir.yield %turned : i64
    }
    default {
      nir.yield %y : i64
    }
    %r = nir.i2f %chosen : (i64) -> f32
    nir.return %r : f32
  }
  nir.return
}
