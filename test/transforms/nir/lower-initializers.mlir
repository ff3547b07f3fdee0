// RUN: tepui-opt %s --nir-lower-initializers | FileCheck %s --implicit-check-not=zeroed
// RUN: tepui-opt %s --nir-lower-initializers=keep-tables | FileCheck %s --check-prefix=TABLES

!pair = !nir.ptr<!nir.struct<i32, vector<2xi8>>, private>
!large = !nir.ptr<!nir.array<1000 x f32>, function>
!grid = !nir.ptr<!nir.array<10 x !nir.array<20 x i32>>, shared>

// CHECK-LABEL: "values"
// CHECK-DAG: %[[SEVEN:.*]] = nir.const 7 : i32
// CHECK-DAG: %[[EIGHT:.*]] = nir.const 8 : i8
// CHECK-DAG: %[[NINE:.*]] = nir.const 9 : i8
// CHECK: nir.store %{{.*}}, %[[SEVEN]]
// CHECK: %[[BYTES:.*]] = nir.vec %[[EIGHT]], %[[NINE]]
// CHECK: nir.store %{{.*}}, %[[BYTES]]
// TABLES-LABEL: "values"
// TABLES: nir.var init [7, 8, 9]
// TABLES: nir.var location 0 :
nir.shader vertex "values" {
  %0 = nir.const 0 : i32
  %pair = nir.var init [7, 8, 9] : !pair
  %out = nir.var location 0 init [1] : !nir.ptr<i32, output>
  %first = nir.deref %pair[%0] : (!pair, i32) -> !nir.ptr<i32, private>
  %x = nir.load %first : !nir.ptr<i32, private>
  nir.store %out, %x : !nir.ptr<i32, output>
  nir.return
}

// CHECK-LABEL: "large"
// CHECK: nir.loop (%[[I:.*]]: i32 =
// CHECK: nir.deref %{{.*}}[%[[I]]]
// CHECK-NEXT: nir.store
nir.shader vertex "large" {
  nir.func @f() -> !large {
    %large = nir.var flags(zeroed) : !large
    nir.return %large : !large
  }
  nir.return
}

// CHECK-LABEL: "shared"
// CHECK: %[[INDEX:.*]] = nir.system_value local_index
// CHECK: nir.loop (%[[I:.*]]: i32 = %[[INDEX]])
// CHECK: %[[COLUMN:.*]] = nir.umod %[[I]]
// CHECK: %[[ROW:.*]] = nir.udiv %[[I]]
// CHECK: nir.deref %{{.*}}[%[[ROW]], %[[COLUMN]]]
// CHECK-NOT: nir.barrier
// CHECK: nir.ieq %[[INDEX]]
// CHECK-NEXT: nir.if
// CHECK-NEXT: nir.store
// CHECK: nir.barrier execution(workgroup) memory(workgroup) on(shared)
nir.shader compute "shared" group_size [8, 1, 1] {
  %grid = nir.var flags(zeroed) : !grid
  %count = nir.var flags(zeroed) : !nir.ptr<i32, shared>
  nir.func @f() -> (!grid, !nir.ptr<i32, shared>) {
    nir.return %grid, %count : !grid, !nir.ptr<i32, shared>
  }
  nir.return
}

// CHECK-LABEL: "control"
// CHECK: %[[ID:.*]] = nir.system_value invocation_id
// CHECK: nir.deref %own[%[[ID]]]
// CHECK: nir.ieq %[[ID]]
// CHECK-NEXT: nir.if
// CHECK-NEXT: nir.store %patch
// CHECK: nir.barrier {{.*}} on(output)
nir.shader tess_control "control" vertices 2 {
  %own = nir.var "own" location 0 flags(per_vertex) init [1, 2] : !nir.ptr<!nir.array<2 x i32>, output>
  %patch = nir.var "patch" location 1 flags(patch|zeroed) : !nir.ptr<f32, output>
  nir.return
}
