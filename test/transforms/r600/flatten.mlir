// RUN: tepui-opt %s --r600-flatten | FileCheck %s

// Of several exits, the first that is taken counts.
// CHECK-LABEL: "scope"
// CHECK-NOT: nir.scope
// CHECK-DAG: %[[A:.*]] = nir.system_value front_facing
// CHECK-DAG: %[[X:.*]] = nir.system_value sample_id
// CHECK: %[[SQUARE:.*]] = nir.imul
// CHECK: %[[B:.*]] = nir.ult
// CHECK: %[[REST:.*]] = nir.select %{{.*}}, %[[X]], %{{.*}}
// CHECK: nir.select %{{.*}}, %[[SQUARE]], %[[REST]]
nir.shader fragment "scope" {
  %a = nir.system_value front_facing : i1
  %x = nir.system_value sample_id : i32
  %r = nir.scope -> i32 {
    nir.if %a {
      %square = nir.imul %x, %x : i32
      nir.break 1, %square : i32
    }
    %twice = nir.iadd %x, %x : i32
    %b = nir.ult %twice, %x : (i32, i32) -> i1
    nir.if %b {
      nir.break 1, %x : i32
    }
    nir.yield %twice : i32
  }
  %out = nir.var location 0 : !nir.ptr<i32, output>
  nir.store %out, %r : !nir.ptr<i32, output>
  nir.return
}

// CHECK-LABEL: "effect"
// CHECK: nir.if
// CHECK-NEXT: nir.store
nir.shader fragment "effect" {
  %a = nir.system_value front_facing : i1
  %x = nir.system_value sample_id : i32
  %out = nir.var location 0 : !nir.ptr<i32, output>
  %r = nir.if %a -> i32 {
    nir.store %out, %x : !nir.ptr<i32, output>
    nir.yield %x : i32
  } else {
    %twice = nir.iadd %x, %x : i32
    nir.yield %twice : i32
  }
  nir.store %out, %r : !nir.ptr<i32, output>
  nir.return
}
