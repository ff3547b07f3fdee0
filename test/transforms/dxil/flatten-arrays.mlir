// RUN: tepui-opt --dxil-flatten-arrays %s | FileCheck %s

!grid = !nir.ptr<!nir.array<3 x !nir.array<4 x vector<2xf32>>>, shared>
!mixed = !nir.ptr<!nir.struct<i1, f64>, private>

nir.shader compute "main" group_size [1, 1, 1] {
  // CHECK-DAG: %[[EIGHT:.*]] = nir.const 8 : i32
  // CHECK-DAG: %[[TWO:.*]] = nir.const 2 : i32
  %one = nir.const 1 : i32
  %nine = nir.const 9 : i32
  // CHECK: %[[GRID:.*]] = nir.var : !nir.ptr<!nir.array<24 x f32>, shared>
  %grid = nir.var : !grid
  // A boolean takes a word, and a double among other types two.
  // CHECK: nir.var init {{.}}1, 0, 1072693248] : !nir.ptr<!nir.array<3 x i32>, private>
  %mixed = nir.var init [1, 0x3FF0000000000000] : !mixed
  %member = nir.deref %mixed[%one] : (!mixed, i32) -> !nir.ptr<f64, private>
  // CHECK: nir.bitcast %{{.*}} : (vector<2xi32>) -> f64
  %double = nir.load %member : !nir.ptr<f64, private>
  %single = nir.f2f %double : (f64) -> f32
  %pair = nir.vec %single, %single : f32

  // CHECK: %[[ROW:.*]] = nir.imul %{{.*}}, %[[EIGHT]]
  // CHECK: %[[X:.*]] = nir.iadd %[[ROW]], %[[TWO]]
  // CHECK: nir.deref %[[GRID]][%[[X]]]
  // CHECK-COUNT-2: nir.store
  %i = nir.system_value local_index : i32
  %inside = nir.deref %grid[%i, %one] : (!grid, i32, i32) -> !nir.ptr<vector<2xf32>, shared>
  nir.store %inside, %pair : !nir.ptr<vector<2xf32>, shared>
  // CHECK-NOT: nir.store
  %outside = nir.deref %grid[%i, %nine] : (!grid, i32, i32) -> !nir.ptr<vector<2xf32>, shared>
  nir.store %outside, %pair : !nir.ptr<vector<2xf32>, shared>

  // CHECK: nir.var : !nir.ptr<!nir.array<1 x i32>, shared>
  // CHECK: nir.loop
  // CHECK: nir.atomic compare_exchange
  %sum = nir.var : !nir.ptr<f32, shared>
  %old = nir.atomic fadd %sum, %single : (!nir.ptr<f32, shared>, f32) -> f32
  nir.return
}
