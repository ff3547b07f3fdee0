// RUN: tepui-opt %s --nir-lower-bit-size | FileCheck %s --check-prefixes=CHECK,BYTES
// RUN: tepui-opt %s --nir-lower-bit-size=also-16 | FileCheck %s --check-prefixes=CHECK,HALVES

nir.shader compute "main" {
  // The upper bits are cleared only where they matter.
  // CHECK-LABEL: @chain
  // CHECK-NEXT: %[[X:.*]] = nir.u2u %{{.*}} : (i8) -> i32
  // CHECK-NEXT: %[[SUM:.*]] = nir.iadd %[[X]], %[[X]] : i32
  // CHECK-NEXT: %[[PRODUCT:.*]] = nir.imul %[[SUM]], %[[X]] : i32
  // CHECK-NEXT: %[[BYTE:.*]] = nir.iand %[[PRODUCT]]
  // CHECK-NEXT: %[[QUOTIENT:.*]] = nir.udiv %[[BYTE]], %[[X]] : i32
  // CHECK-NEXT: nir.u2u %[[QUOTIENT]] : (i32) -> i8
  nir.func @chain(%x: i8) -> i8 {
    %sum = nir.iadd %x, %x : i8
    %product = nir.imul %sum, %x : i8
    %r = nir.udiv %product, %x : i8
    nir.return %r : i8
  }

  // CHECK-LABEL: @merges
  // CHECK: %[[R:.*]] = nir.switch %{{.*}} : i32 -> i32
  // CHECK-NOT: i8
  // CHECK: nir.ibit_extract %[[R]]
  // CHECK-NEXT: nir.i2f %{{.*}} : (i32) -> f32
  nir.func @merges(%x: i8) -> f32 {
    %chosen = nir.switch %x : i8 -> i8
    case [200] {
      %negated = nir.ineg %x : i8
      nir.yield %negated : i8
    }
    default {
      nir.yield %x : i8
    }
    %r = nir.i2f %chosen : (i8) -> f32
    nir.return %r : f32
  }

  // CHECK-LABEL: @scan
  // CHECK: nir.ishl
  // CHECK-NEXT: nir.scan exclusive imin %{{.*}} : i32
  // CHECK-NEXT: nir.ushr
  nir.func @scan(%x: i8) -> i8 {
    %r = nir.scan exclusive imin %x : i8
    nir.return %r : i8
  }

  // CHECK-LABEL: @halves
  // BYTES-NEXT: nir.fmul %{{.*}} : f16
  // HALVES: nir.half2f
  // HALVES-NEXT: nir.fmul %{{.*}} : f32
  // HALVES-NEXT: nir.f2half
  // HALVES-NEXT: nir.ixor
  nir.func @halves(%x: f16) -> f16 {
    %square = nir.fmul %x, %x : f16
    %r = nir.fneg %square : f16
    nir.return %r : f16
  }
  nir.return
}
