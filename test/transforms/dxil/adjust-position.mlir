// RUN: tepui-opt --dxil-adjust-position %s | FileCheck %s

// CHECK-DAG: %[[LAYER:.*]] = nir.var builtin layer
// CHECK-DAG: %[[POSITION:.*]] = nir.var builtin position
// CHECK: %[[VIEW:.*]] = nir.system_value view_index
// CHECK: nir.store %[[LAYER]], %[[VIEW]]
// CHECK: nir.load %[[POSITION]]
// CHECK: nir.fneg
// CHECK: nir.fsub
// CHECK: nir.load {{.*}} ubo>
// CHECK: nir.select
// CHECK: nir.store %[[POSITION]]
// CHECK-NEXT: nir.return
nir.shader vertex "main" attributes {
    dxil.options = #dxil.options<flip_y = always, flip_z = runtime, view_index_as_layer>} {
  %position = nir.var builtin position : !nir.ptr<vector<4xf32>, output>
  %value = nir.undef : vector<4xf32>
  nir.store %position, %value : !nir.ptr<vector<4xf32>, output>
  nir.return
}
