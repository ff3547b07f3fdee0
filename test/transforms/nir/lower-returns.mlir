// RUN: tepui-opt %s --nir-lower-returns | FileCheck %s --implicit-check-not='{{nir.(break|continue) [2-9]}}'
// RUN: tepui-opt %s --nir-lower-returns=keep-levels | FileCheck %s --check-prefix=LEVELS

// CHECK-LABEL: "early"
// CHECK: nir.discard
// CHECK-NEXT: nir.var "late"
// CHECK-NEXT: nir.scope {
// CHECK-NEXT: nir.if
// CHECK-NEXT: nir.break 1
// CHECK-NOT: nir.return
// CHECK: nir.barrier
// CHECK: nir.return
nir.shader fragment "early" {
  %c = nir.system_value front_facing : i1
  nir.discard demote if %c
  nir.if %c {
    nir.return
  }
  %late = nir.var "late" location 0 : !nir.ptr<f32, output>
  nir.barrier
  nir.return
}

// CHECK-LABEL: @nested
// CHECK: %[[PENDING:.*]] = nir.var flags(zeroed) : !nir.ptr<i32, function>
// CHECK: nir.scope -> i32
// CHECK: nir.loop
// CHECK: nir.switch
// CHECK: nir.store %[[RESULT:[0-9]+]], %arg
// CHECK: nir.store %[[PENDING]]
// CHECK-NEXT: nir.break 1
// CHECK: default
// CHECK: nir.load %[[PENDING]]
// CHECK: nir.continue 1, %{{.*}} : i32
// CHECK: nir.ine
// CHECK: nir.break 1
// CHECK: } continue
// CHECK: %[[VALUE:.*]] = nir.load %[[RESULT]]
// CHECK-NEXT: nir.break 1, %[[VALUE]] : i32
// LEVELS-LABEL: @nested
// LEVELS: nir.break 3, %{{.*}} : i32
// LEVELS: nir.continue 2
nir.shader compute "levels" {
  nir.func @nested(%x: i32) -> i32 {
    nir.loop (%i: i32 = %x) {
      nir.switch %i : i32
      case [1] {
        nir.return %i : i32
      }
      case [2] {
        nir.continue 2, %x : i32
      }
      default {
        nir.yield
      }
      nir.yield %i : i32
    } continue (%j: i32) {
      nir.yield %j : i32
    }
    nir.unreachable
  }
  nir.return
}
