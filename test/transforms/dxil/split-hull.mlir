// RUN: tepui-opt --dxil-split-hull %s | FileCheck %s

!points = !nir.ptr<!nir.array<3 x f32>, output>

// CHECK: %[[POINTS:.*]] = nir.var location 0
// CHECK: %[[PATCH:.*]] = nir.var location 1
// The control point needs no other invocation, and is written directly.
// CHECK-NOT: nir.loop
// CHECK: nir.deref %[[POINTS]]
// CHECK: nir.barrier
// The patch part runs each stretch for all three, on private copies.
// CHECK: nir.if
// CHECK-NOT: output>
// CHECK-COUNT-2: nir.loop
// CHECK-NOT: nir.barrier
// CHECK: nir.store %[[PATCH]],
nir.shader tess_control "main" vertices 3 {
  %two = nir.const 2 : i32
  %points = nir.var location 0 flags(per_vertex) : !points
  %patch = nir.var location 1 flags(patch) : !nir.ptr<f32, output>
  %id = nir.system_value invocation_id : i32
  %x = nir.u2f %id : (i32) -> f32
  %own = nir.deref %points[%id] : (!points, i32) -> !nir.ptr<f32, output>
  nir.store %own, %x : !nir.ptr<f32, output>
  nir.barrier execution(workgroup)
  %last = nir.deref %points[%two] : (!points, i32) -> !nir.ptr<f32, output>
  %y = nir.load %last : !nir.ptr<f32, output>
  %z = nir.load %own : !nir.ptr<f32, output>
  %difference = nir.fsub %z, %x : f32
  %sum = nir.fadd %y, %difference : f32
  nir.store %patch, %sum : !nir.ptr<f32, output>
  nir.return
}
