// RUN: tepui-opt %s --nir-lower-indirect-derefs='modes=function,shared,input max-length=4' | FileCheck %s

!own = !nir.ptr<!nir.array<2 x f32>, function>
!common = !nir.ptr<!nir.array<2 x f32>, shared>
!grid = !nir.ptr<!nir.array<2 x !nir.array<3 x f32>>, function>
!vertices = !nir.ptr<!nir.array<3 x vector<2xf32>>, input>

nir.shader geometry "main" {
  // CHECK-DAG: %[[ZERO:.*]] = nir.const 0 : i32
  // CHECK-DAG: %[[ONE:.*]] = nir.const 1 : i32
  %vertices = nir.var "vertices" location 0 flags(per_vertex) : !vertices

  // CHECK-LABEL: @own
  // CHECK-NOT: nir.if
  // CHECK: %[[OLD:.*]] = nir.load %[[FIRST:[0-9]+]]
  // CHECK-NEXT: %[[NEW:.*]] = nir.select %{{.*}}, %{{.*}}, %[[OLD]]
  // CHECK-NEXT: nir.store %[[FIRST]], %[[NEW]]
  // CHECK: nir.store
  nir.func @own(%a: !own, %i: i32, %x: f32) {
    %p = nir.deref %a[%i] : (!own, i32) -> !nir.ptr<f32, function>
    nir.store %p, %x : !nir.ptr<f32, function>
    nir.return
  }

  // CHECK-LABEL: @common
  // CHECK-NOT: nir.load
  // CHECK: nir.if
  // CHECK-NEXT: nir.store
  // CHECK: nir.if
  // CHECK-NEXT: nir.store
  nir.func @common(%a: !common, %i: i32, %x: f32) {
    %p = nir.deref %a[%i] : (!common, i32) -> !nir.ptr<f32, shared>
    nir.store %p, %x : !nir.ptr<f32, shared>
    nir.return
  }

  // CHECK-LABEL: @vertex_stays
  // CHECK-SAME: (%[[I:.*]]: i32)
  // CHECK: nir.deref %vertices[%[[I]], %[[ZERO]]]
  // CHECK-NEXT: %[[X:.*]] = nir.load
  // CHECK: nir.deref %vertices[%[[I]], %[[ONE]]]
  // CHECK-NEXT: %[[Y:.*]] = nir.load
  // CHECK: %[[SECOND:.*]] = nir.ieq %[[I]], %[[ONE]]
  // CHECK: nir.select %[[SECOND]], %[[Y]], %[[X]]
  nir.func @vertex_stays(%i: i32) -> f32 {
    %p = nir.deref %vertices[%i, %i] : (!vertices, i32, i32) -> !nir.ptr<f32, input>
    %r = nir.load %p : !nir.ptr<f32, input>
    nir.return %r : f32
  }

  // CHECK-LABEL: @six_are_too_many
  // CHECK-NOT: nir.select
  nir.func @six_are_too_many(%a: !grid, %i: i32) -> f32 {
    %p = nir.deref %a[%i, %i] : (!grid, i32, i32) -> !nir.ptr<f32, function>
    %r = nir.load %p : !nir.ptr<f32, function>
    nir.return %r : f32
  }
  nir.return
}
