// RUN: tepui-opt --dxil-lower-subgroups %s | FileCheck %s

// CHECK-LABEL: "line"
nir.shader compute "line" group_size [96, 1, 1] {
  %out = nir.var : !nir.ptr<i32, shared>
  // CHECK: %[[SIZE:.*]] = nir.system_value subgroup_size
  // CHECK: %[[INDEX:.*]] = nir.system_value local_index
  // CHECK: %[[ID:.*]] = nir.udiv %[[INDEX]], %[[SIZE]]
  %id = nir.system_value subgroup_id : i32
  // CHECK: %[[BEFORE:.*]] = nir.scan exclusive iadd %[[ID]]
  // CHECK: nir.iadd %[[BEFORE]], %[[ID]]
  %sum = nir.scan inclusive iadd %id : i32
  // CHECK: nir.subgroup ballot
  // CHECK: nir.loop
  // CHECK: nir.subgroup broadcast
  // CHECK: nir.umax
  %most = nir.scan reduce umax %sum cluster 4 : i32
  // CHECK: nir.scan reduce umin
  %least = nir.scan reduce umin %most : i32
  nir.store %out, %least : !nir.ptr<i32, shared>
  nir.return
}

// CHECK-LABEL: "square"
// CHECK: nir.barrier
// CHECK: nir.subgroup elect
// CHECK: nir.atomic iadd
// CHECK: %[[ID:.*]] = nir.subgroup broadcast_first
// CHECK-NOT: subgroup_id
// CHECK: nir.store %{{.*}}, %[[ID]]
nir.shader compute "square" group_size [8, 8, 1] {
  %out = nir.var : !nir.ptr<i32, shared>
  %id = nir.system_value subgroup_id : i32
  nir.store %out, %id : !nir.ptr<i32, shared>
  nir.return
}
