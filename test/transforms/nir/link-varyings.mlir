// RUN: tepui-opt %s --split-input-file --verify-diagnostics --nir-link-varyings | FileCheck %s
// RUN: tepui-opt %s --split-input-file --verify-diagnostics --nir-link-varyings=keep-locations | FileCheck %s --check-prefix=KEEP

!out = !nir.ptr<f32, output>
!in = !nir.ptr<f32, input>

// CHECK-LABEL: "writes"
// CHECK-NOT: %unread
// CHECK: %captured = nir.var "captured" location 0 xfb_buffer
// CHECK: %both = nir.var "both" location 1 :
// CHECK: %size = nir.var
// CHECK-NOT: nir.fsqrt
// CHECK: %[[UNDEF:.*]] = nir.undef : f32
// CHECK: %[[TRIMMED:.*]] = nir.vec %{{.*}}, %[[UNDEF]] : f32
// CHECK: nir.store %both, %[[TRIMMED]]
// KEEP: "both" location 5
nir.shader vertex "writes" {
  %source = nir.var location 0 : !in
  %unread = nir.var "unread" location 0 : !out
  %captured = nir.var "captured" location 2 xfb_buffer 0 offset 0 : !out
  %both = nir.var "both" location 5 : !nir.ptr<vector<2xf32>, output>
  %size = nir.var "size" builtin point_size : !out
  %x = nir.load %source : !in
  %root = nir.fsqrt %x : f32
  %pair = nir.vec %x, %root : f32
  nir.store %unread, %root : !out
  nir.store %captured, %x : !out
  nir.store %both, %pair : !nir.ptr<vector<2xf32>, output>
  nir.store %size, %x : !out
  nir.return
}

// CHECK-LABEL: "reads"
// CHECK-NOT: %unwritten
// CHECK: %both = nir.var "both" location 1 :
// CHECK: %[[ZERO:.*]] = nir.const 0.0
// CHECK: %[[LOADED:.*]] = nir.load %both
// CHECK: nir.vec %[[LOADED]][0], %{{[0-9]+}}, %{{[0-9]+}} :
// CHECK: nir.vec %[[ZERO]],
nir.shader fragment "reads" {
  %unwritten = nir.var "unwritten" location 3 : !in
  %both = nir.var "both" location 5 : !nir.ptr<vector<3xf32>, input>
  %color = nir.var location 0 : !nir.ptr<vector<3xf32>, output>
  %a = nir.interpolate centroid %unwritten : !in
  %v = nir.load %both : !nir.ptr<vector<3xf32>, input>
  %all = nir.vec %a, %v[0], %v[2] : f32, vector<3xf32>, vector<3xf32>
  nir.store %color, %all : !nir.ptr<vector<3xf32>, output>
  nir.return
}

// -----

!out = !nir.ptr<f32, output>
!in = !nir.ptr<f32, input>
!outs = !nir.ptr<!nir.array<3 x f32>, output>
!ins = !nir.ptr<!nir.array<3 x f32>, input>

// What only fed a dead output goes too. A control shader keeps what it reads back.
// CHECK-LABEL: "first"
// CHECK-NEXT: nir.return
// CHECK-LABEL: "second"
// CHECK-NOT: %passed
// CHECK: %exchanged = nir.var
// CHECK: %patch = nir.var
// CHECK-LABEL: "third"
// CHECK: %patch = nir.var
nir.shader vertex "first" {
  %one = nir.const 1.0 : f32
  %passed = nir.var "passed" location 0 : !out
  nir.store %passed, %one : !out
  nir.return
}

nir.shader tess_control "second" vertices 3 {
  %zero = nir.const 0 : i32
  %one = nir.const 1.0 : f32
  %received = nir.var "passed" location 0 flags(per_vertex) : !ins
  %passed = nir.var "passed" location 0 flags(per_vertex) : !outs
  %exchanged = nir.var "exchanged" location 1 flags(per_vertex) : !outs
  %patch = nir.var "patch" location 2 flags(patch) : !out
  %id = nir.system_value invocation_id : i32
  %from = nir.deref %received[%id] : (!ins, i32) -> !in
  %to = nir.deref %passed[%id] : (!outs, i32) -> !out
  %x = nir.load %from : !in
  nir.store %to, %x : !out
  %own = nir.deref %exchanged[%id] : (!outs, i32) -> !out
  nir.store %own, %one : !out
  nir.barrier execution(workgroup)
  %other = nir.deref %exchanged[%zero] : (!outs, i32) -> !out
  %y = nir.load %other : !out
  nir.store %patch, %y : !out
  nir.return
}

nir.shader tess_eval "third" {
  %patch = nir.var "patch" location 2 flags(patch) : !in
  %last = nir.var location 0 : !out
  %x = nir.load %patch : !in
  nir.store %last, %x : !out
  nir.return
}

// -----

nir.shader fragment "first" {
  nir.return
}
// expected-error @+1 {{a vertex shader cannot follow a fragment shader in a pipeline}}
nir.shader vertex "second" {
  nir.return
}
