// RUN: tepui-opt --nir-to-dxil-pipeline %s | FileCheck %s

// The flips fold into constants: (1, 2, 3, 8) becomes (1, -2, 5, 8), for each vertex that is emitted.
// CHECK-DAG: %[[Y:.*]] = dxil.constant -2.000000e+00
// CHECK-DAG: %[[Z:.*]] = dxil.constant 5.000000e+00
// CHECK: StoreOutput.f32(0, 0, 1, %[[Y]])
// CHECK: StoreOutput.f32(0, 0, 2, %[[Z]])
// CHECK: EmitStream
// CHECK: StoreOutput.f32(0, 0, 1, %[[Y]])
// CHECK: StoreOutput.f32(0, 0, 2, %[[Z]])
// CHECK: EmitStream
nir.shader geometry "main" input points output points vertices 2 attributes {
    dxil.options = #dxil.options<flip_y = always, flip_z = always>} {
  %x = nir.const 1.0 : f32
  %y = nir.const 2.0 : f32
  %z = nir.const 3.0 : f32
  %w = nir.const 8.0 : f32
  %position = nir.var builtin position : !nir.ptr<vector<4xf32>, output>
  %value = nir.vec %x, %y, %z, %w : f32
  nir.store %position, %value : !nir.ptr<vector<4xf32>, output>
  nir.emit_vertex 0
  nir.emit_vertex 0
  nir.return
}
