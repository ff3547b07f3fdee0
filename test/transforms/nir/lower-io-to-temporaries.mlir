// RUN: tepui-opt %s --nir-lower-io-to-temporaries=indirect=input | FileCheck %s
// RUN: tepui-opt %s --nir-lower-io-to-temporaries=all-outputs | FileCheck %s --check-prefix=ALL

!out = !nir.ptr<f32, output>
!in = !nir.ptr<f32, input>
!ins = !nir.ptr<!nir.array<2 x f32>, input>

// CHECK-LABEL: "returns"
// CHECK: %[[LOCAL:.*]] = nir.var : !nir.ptr<f32, private>
// CHECK: nir.store %[[LOCAL]]
// CHECK: nir.if
// CHECK-NEXT: %[[EARLY:.*]] = nir.load %[[LOCAL]]
// CHECK-NEXT: nir.store %read, %[[EARLY]]
// CHECK-NEXT: nir.return
// CHECK: nir.store %written
// CHECK-NEXT: %[[LATE:.*]] = nir.load %[[LOCAL]]
// CHECK-NEXT: nir.store %read, %[[LATE]]
// ALL-LABEL: "returns"
// ALL-COUNT-2: nir.var : !nir.ptr<f32, private>
// ALL: nir.if
// ALL: nir.store %written
// ALL-NEXT: nir.return
nir.shader fragment "returns" {
  %one = nir.const 1.0 : f32
  %read = nir.var "read" location 0 : !out
  %front = nir.system_value front_facing : i1
  nir.store %read, %one : !out
  nir.if %front {
    nir.return
  }
  %written = nir.var "written" location 1 : !out
  %x = nir.load %read : !out
  nir.store %written, %x : !out
  nir.return
}

// CHECK-LABEL: "inputs"
// CHECK: %[[LOCAL:.*]] = nir.var : !nir.ptr<!nir.array<2 x f32>, private>
// CHECK-COUNT-2: nir.store
// CHECK: %[[I:.*]] = nir.system_value
// CHECK-NEXT: nir.deref %[[LOCAL]][%[[I]]] {{.*}} -> !nir.ptr<f32, private>
// CHECK: nir.deref %interpolated[%[[I]]]
nir.shader fragment "inputs" {
  %indexed = nir.var "indexed" location 0 : !ins
  %interpolated = nir.var "interpolated" location 2 : !ins
  %i = nir.system_value sample_id : i32
  %p = nir.deref %indexed[%i] : (!ins, i32) -> !in
  %x = nir.load %p : !in
  %q = nir.deref %interpolated[%i] : (!ins, i32) -> !in
  %y = nir.interpolate centroid %q : !in
  nir.return
}

// CHECK-LABEL: "streams"
// CHECK: nir.var init [0] : !nir.ptr<f32, private>
// CHECK-NOT: nir.store %first
// CHECK: nir.store %second
// CHECK-NEXT: nir.emit_vertex 1
// CHECK: nir.store %first
// CHECK-NEXT: nir.emit_vertex 0
// CHECK-NEXT: nir.return
nir.shader geometry "streams" {
  %first = nir.var "first" location 0 init [0] : !out
  %second = nir.var "second" location 1 stream 1 flags(zeroed) : !out
  nir.emit_vertex 1
  nir.emit_vertex 0
  nir.return
}

// ALL-LABEL: "control"
// ALL-NOT: private
nir.shader tess_control "control" {
  %patch = nir.var location 0 flags(patch) : !out
  %x = nir.load %patch : !out
  nir.return
}
