// RUN: tepui-opt %s --nir-lower-idiv | FileCheck %s
// RUN: tepui-opt %s --nir-lower-idiv=constants-only | FileCheck %s --check-prefix=CONSTANTS

nir.shader compute "main" {
  // CHECK-DAG: %[[THIRD:.*]] = nir.const -1431655765 : i32
  // CHECK-DAG: %[[SEVEN:.*]] = nir.const 7 : i32
  %0 = nir.const 0 : i64
  %3 = nir.const 3 : i32
  %8 = nir.const 8 : i32

  // CHECK-LABEL: @constants
  // CHECK-NEXT: nir.umul_high %{{.*}}, %[[THIRD]]
  // CHECK-NEXT: nir.ushr
  // CHECK-NEXT: nir.iand %{{.*}}, %[[SEVEN]]
  // CHECK-NEXT: nir.return
  nir.func @constants(%x: i32) -> i32 {
    %third = nir.udiv %x, %3 : i32
    %r = nir.imod %third, %8 : i32
    nir.return %r : i32
  }

  // CHECK-LABEL: @variable
  // CHECK: nir.frcp
  // CHECK-NOT: {{div|rem|mod}}
  // CHECK: nir.return
  // CONSTANTS-LABEL: @variable
  // CONSTANTS-NEXT: nir.idiv
  nir.func @variable(%x: i32, %y: i32) -> i32 {
    %quotient = nir.idiv %x, %y : i32
    %r = nir.imod %quotient, %y : i32
    nir.return %r : i32
  }

  // CHECK-LABEL: @wide_by_zero
  // CHECK-NEXT: nir.udiv
  nir.func @wide_by_zero(%x: i64) -> i64 {
    %r = nir.udiv %x, %0 : i64
    nir.return %r : i64
  }
  nir.return
}
