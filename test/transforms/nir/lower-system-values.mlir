// RUN: tepui-opt %s --nir-lower-system-values=zero=base_instance,base_workgroup | FileCheck %s
// RUN: tepui-opt %s --nir-lower-system-values=derived=base_vertex | FileCheck %s --check-prefix=SOME

// CHECK-LABEL: "draw"
// CHECK: %[[ZERO:.*]] = nir.const 0 : i32
// CHECK: %[[ID:.*]] = nir.system_value vertex_index_zero_base
// CHECK: %[[FIRST:.*]] = nir.system_value first_vertex
// CHECK: nir.iadd %[[ID]], %[[FIRST]]
// CHECK: %[[INSTANCE:.*]] = nir.system_value instance_index_zero_base
// CHECK: nir.iadd %[[INSTANCE]], %[[ZERO]]
// CHECK: %[[INDEXED:.*]] = nir.system_value is_indexed
// CHECK: nir.select %[[INDEXED]], %[[FIRST]], %[[ZERO]]
// SOME-LABEL: "draw"
// SOME: nir.system_value vertex_index :
// SOME: nir.system_value is_indexed
nir.shader vertex "draw" {
  nir.func @f() -> (i32, i32, i32) {
    %vertex = nir.system_value vertex_index : i32
    %instance = nir.system_value instance_index : i32
    %base = nir.system_value base_vertex : i32
    nir.return %vertex, %instance, %base : i32, i32, i32
  }
  nir.return
}

// CHECK-LABEL: "group"
// CHECK-DAG: %[[ZERO:.*]] = nir.const 0 : i32
// CHECK-DAG: %[[WIDTH:.*]] = nir.const 8 : i32
// CHECK-DAG: %[[LANES:.*]] = nir.const 32 : i32
// CHECK: %[[ID:.*]] = nir.system_value local_id
// CHECK: %[[Y:.*]] = nir.extract %[[ID]][1]
// CHECK: nir.imul %[[Y]], %[[WIDTH]]
// CHECK: nir.system_value subgroup_lane
// CHECK: nir.vec %{{.*}}, %[[ZERO]], %[[ZERO]], %[[ZERO]]
// CHECK: nir.return %{{.*}}, %[[LANES]],
nir.shader compute "group" group_size [8, 4, 1] subgroup_size 32 {
  nir.func @f() -> (i32, i32, vector<4xi32>) {
    %index = nir.system_value local_index : i32
    %lanes = nir.system_value subgroup_size : i32
    %mask = nir.system_value subgroup_gt_mask : vector<4xi32>
    nir.return %index, %lanes, %mask : i32, i32, vector<4xi32>
  }
  nir.return
}

// CHECK-LABEL: "kernel"
// CHECK: nir.system_value workgroup_id_zero_base : vector<3xi32>
// CHECK: nir.system_value workgroup_size : vector<3xi32>
// CHECK: nir.system_value local_id : vector<3xi32>
// CHECK: nir.system_value global_offset : vector<3xi32>
// CHECK: nir.u2u %{{.*}} : (vector<3xi32>) -> vector<3xi64>
nir.shader kernel "kernel" {
  nir.func @f() -> vector<3xi64> {
    %id = nir.system_value global_id : vector<3xi64>
    nir.return %id : vector<3xi64>
  }
  nir.return
}
