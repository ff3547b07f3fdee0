// RUN: tepui-opt %s --split-input-file --nir-optimize | FileCheck %s

!out = !nir.ptr<f32, shared>
// CHECK-LABEL: "exact"
// CHECK: %[[X:.*]] = nir.load
// CHECK-NEXT: nir.store %{{.*}}, %[[X]]
// CHECK-NEXT: %[[KEPT:.*]] = nir.fadd exact %[[X]]
// CHECK-NEXT: nir.store %{{.*}}, %[[KEPT]]
nir.shader compute "exact" {
  %out = nir.var : !out
  %zero = nir.const 0.0 : f32
  %x = nir.load %out : !out
  %a = nir.fadd %x, %zero : f32
  nir.store %out, %a : !out
  %b = nir.fadd exact %x, %zero : f32
  nir.store %out, %b : !out
  nir.return
}

// -----

!out = !nir.ptr<i32, shared>
// CHECK-LABEL: "folding"
// CHECK-DAG: %[[MIN:.*]] = nir.const -2147483648
// CHECK-DAG: %[[MOD:.*]] = nir.const 2 : i32
// CHECK: nir.store %{{.*}}, %[[MIN]]
// CHECK-NEXT: nir.store %{{.*}}, %[[MOD]]
// CHECK-NEXT: nir.store
nir.shader compute "folding" {
  %out = nir.var : !out
  %min = nir.const -2147483648 : i32
  %minusOne = nir.const -1 : i32
  %zero = nir.const 0 : i32
  %three = nir.const 3 : i32
  %a = nir.idiv %min, %minusOne : i32
  nir.store %out, %a : !out
  %b = nir.imod %minusOne, %three : i32
  nir.store %out, %b : !out
  %c = nir.idiv %three, %zero : i32
  nir.store %out, %c : !out
  nir.return
}

// -----

// A value is reused from a region around it, but not from a sibling. Subgroup ops are not reused.
!out = !nir.ptr<i32, shared>
// CHECK-LABEL: "numbering"
// CHECK: %[[SUM:.*]] = nir.iadd
// CHECK: nir.if
// CHECK-NEXT: nir.imul %[[SUM]], %[[SUM]]
// CHECK-NEXT: nir.scan
// CHECK: } else {
// CHECK-NEXT: nir.imul %[[SUM]], %[[SUM]]
nir.shader compute "numbering" {
  %out = nir.var : !out
  %x = nir.system_value local_index : i32
  %y = nir.system_value subgroup_id : i32
  %a = nir.iadd %x, %y : i32
  %all = nir.scan reduce iadd %a : i32
  %c = nir.ult %all, %a : (i32, i32) -> i1
  nir.if %c {
    %b = nir.iadd %y, %x : i32
    %m = nir.imul %a, %b : i32
    %some = nir.scan reduce iadd %a : i32
    nir.store %out, %m : !out
    nir.store %out, %some : !out
    nir.yield
  } else {
    %m = nir.imul %a, %a : i32
    nir.store %out, %m : !out
    nir.yield
  }
  nir.return
}

// -----

// CHECK-LABEL: "branches"
// CHECK: %[[FRONT:.*]] = nir.system_value
// CHECK-NEXT: nir.discard terminate if %[[FRONT]]
// CHECK: %[[NEG:.*]] = nir.fneg %[[X:.*]] : f32
// CHECK-NEXT: nir.select %[[FRONT]], %[[NEG]], %[[X]]
// CHECK-NOT: nir.if
nir.shader fragment "branches" {
  %in = nir.var location 0 : !nir.ptr<f32, input>
  %out = nir.var location 0 : !nir.ptr<f32, output>
  %true = nir.const true
  %c = nir.system_value front_facing : i1
  nir.if %c {
    nir.discard terminate if %true
    nir.unreachable
  }
  %x = nir.load %in : !nir.ptr<f32, input>
  %r = nir.scope -> f32 {
    nir.if %c {
      %n = nir.fneg %x : f32
      nir.break 1, %n : f32
    }
    nir.yield %x : f32
  }
  nir.if %true {
    nir.store %out, %r : !nir.ptr<f32, output>
    nir.yield
  }
  nir.return
}

// -----

// The switch goes, so the break that crossed it counts one level less. The sum has no use but to
// compute itself.
!out = !nir.ptr<i32, shared>
// CHECK-LABEL: "levels"
// CHECK: nir.loop {
// CHECK-NEXT: nir.load
// CHECK-NEXT: nir.ieq
// CHECK-NEXT: nir.if
// CHECK-NEXT: nir.break 1
// CHECK-NOT: nir.iadd
nir.shader compute "levels" {
  %out = nir.var : !out
  %two = nir.const 2 : i32
  nir.loop (%sum: i32 = %two) {
    nir.switch %two : i32
    case [2] {
      %x = nir.load %out : !out
      %c = nir.ieq %x, %two : (i32, i32) -> i1
      nir.if %c {
        nir.break 2
      }
      nir.break 1
    }
    default {
      nir.return
    }
    nir.store %out, %two : !out
    %next = nir.iadd %sum, %sum : i32
    nir.continue 1, %next : i32
  } continue (%carried: i32) {
    nir.yield %carried : i32
  }
  nir.return
}

// -----

!var = !nir.ptr<!nir.array<4 x vector<2xf32>>, output>
// CHECK-LABEL: "stores"
// CHECK: %[[BOTH:.*]] = nir.vec
// CHECK-NEXT: nir.store_io %{{.*}}[3 + %{{.*}}], %[[BOTH]]
// CHECK-NEXT: nir.return
nir.shader vertex "stores" {
  %out = nir.var location 0 : !var
  %two = nir.const 2 : i32
  %x = nir.const 1.0 : f32
  %y = nir.const 2.0 : f32
  nir.store_io %out[1 + %two], %x : !var, f32
  nir.store_io %out[1 + %two] component 1, %y : !var, f32
  nir.return
}

// -----

// CHECK-LABEL: "waiting"
// CHECK: nir.loop
// CHECK-NEXT: nir.load volatile
// CHECK-NOT: nir.loop
nir.shader compute "waiting" {
  %flag = nir.var : !nir.ptr<i1, shared>
  nir.loop {
    %set = nir.load volatile %flag : !nir.ptr<i1, shared>
    nir.if %set {
      nir.break 1
    }
    nir.yield
  } continue {
    nir.yield
  }
  nir.loop {
    %set = nir.load %flag : !nir.ptr<i1, shared>
    nir.if %set {
      nir.break 1
    }
    nir.yield
  } continue {
    nir.yield
  }
  nir.return
}
