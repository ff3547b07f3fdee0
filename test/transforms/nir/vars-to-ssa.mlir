// RUN: tepui-opt %s --split-input-file --nir-vars-to-ssa | FileCheck %s

// Only the component that differs, of the variable that is read afterwards, is merged.
// CHECK-LABEL: "branch"
// CHECK-NOT: function
// CHECK: %[[IN:.*]] = nir.load
// CHECK: %[[Y:.*]] = nir.if %{{.*}} -> f32 {
// CHECK: } else {
// CHECK-NEXT: %[[OLD:.*]] = nir.extract %[[IN]][1]
// CHECK-NEXT: nir.yield %[[OLD]]
// CHECK: nir.vec %[[IN]][0], %[[Y]]
nir.shader fragment "branch" {
  %one = nir.const 1 : i32
  %half = nir.const 0.5 : f32
  %in = nir.var location 0 : !nir.ptr<vector<2xf32>, input>
  %out = nir.var location 0 : !nir.ptr<vector<2xf32>, output>
  %v = nir.var : !nir.ptr<vector<2xf32>, function>
  %temporary = nir.var : !nir.ptr<f32, function>
  %x = nir.load %in : !nir.ptr<vector<2xf32>, input>
  nir.store %v, %x : !nir.ptr<vector<2xf32>, function>
  %c = nir.system_value front_facing : i1
  nir.if %c {
    nir.store %temporary, %half : !nir.ptr<f32, function>
    %t = nir.load %temporary : !nir.ptr<f32, function>
    %y = nir.deref %v[%one] : (!nir.ptr<vector<2xf32>, function>, i32) -> !nir.ptr<f32, function>
    nir.store %y, %t : !nir.ptr<f32, function>
    nir.yield
  }
  %r = nir.load %v : !nir.ptr<vector<2xf32>, function>
  nir.store %out, %r : !nir.ptr<vector<2xf32>, output>
  nir.return
}

// -----

// CHECK-LABEL: "swap"
// CHECK: %[[R:.*]] = nir.loop (%[[A:.*]]: i32 = %{{.*}}, %[[B:.*]]: i32 = %{{.*}}) -> i32 {
// CHECK: nir.break 1, %[[A]] : i32
// CHECK: nir.yield %[[B]], %[[A]]
// CHECK-NEXT: } continue (%[[C:.*]]: i32, %[[D:.*]]: i32) {
// CHECK-NEXT: nir.yield %[[C]], %[[D]]
// CHECK: nir.store %{{.*}}, %[[R]]
nir.shader compute "swap" {
  %out = nir.var : !nir.ptr<i32, shared>
  %a = nir.var init [1] : !nir.ptr<i32, private>
  %b = nir.var init [2] : !nir.ptr<i32, private>
  nir.loop {
    %done = nir.subgroup elect() : () -> i1
    nir.if %done {
      nir.break 1
    }
    %x = nir.load %a : !nir.ptr<i32, private>
    %y = nir.load %b : !nir.ptr<i32, private>
    nir.store %a, %y : !nir.ptr<i32, private>
    nir.store %b, %x : !nir.ptr<i32, private>
    nir.yield
  } continue {
    nir.yield
  }
  %r = nir.load %a : !nir.ptr<i32, private>
  nir.store %out, %r : !nir.ptr<i32, shared>
  nir.return
}

// -----

// The member that is indexed becomes a table; the other is promoted.
!pair = !nir.struct<!nir.array<2 x i32>, i32>
// CHECK-LABEL: "split"
// CHECK: %[[TABLE:.*]] = nir.var init [0, 1] : !nir.ptr<!nir.array<2 x i32>, function>
// CHECK-NOT: nir.var
// CHECK: %[[I:.*]] = nir.system_value
// CHECK-NEXT: %[[P:.*]] = nir.deref %[[TABLE]][%[[I]]]
// CHECK-NEXT: %[[X:.*]] = nir.load %[[P]]
// CHECK-NEXT: nir.store %{{.*}}, %[[X]]
nir.shader compute "split" {
  %0 = nir.const 0 : i32
  %1 = nir.const 1 : i32
  %out = nir.var : !nir.ptr<i32, shared>
  %v = nir.var : !nir.ptr<!pair, function>
  %i = nir.system_value local_index : i32
  %first = nir.deref %v[%0, %0] : (!nir.ptr<!pair, function>, i32, i32) -> !nir.ptr<i32, function>
  nir.store %first, %0 : !nir.ptr<i32, function>
  %second = nir.deref %v[%0, %1] : (!nir.ptr<!pair, function>, i32, i32) -> !nir.ptr<i32, function>
  nir.store %second, %1 : !nir.ptr<i32, function>
  %member = nir.deref %v[%1] : (!nir.ptr<!pair, function>, i32) -> !nir.ptr<i32, function>
  nir.store %member, %i : !nir.ptr<i32, function>
  %j = nir.load %member : !nir.ptr<i32, function>
  %p = nir.deref %v[%0, %j] : (!nir.ptr<!pair, function>, i32, i32) -> !nir.ptr<i32, function>
  %x = nir.load %p : !nir.ptr<i32, function>
  nir.store %out, %x : !nir.ptr<i32, shared>
  nir.return
}

// -----

// CHECK-LABEL: "shared_with_function"
// CHECK-COUNT-2: nir.store
// CHECK: nir.load
nir.shader compute "shared_with_function" {
  %id = nir.system_value local_index : i32
  %v = nir.var : !nir.ptr<i32, private>
  nir.func @set() {
    nir.store %v, %id : !nir.ptr<i32, private>
    nir.return
  }
  nir.store %v, %id : !nir.ptr<i32, private>
  nir.call @set() : () -> ()
  %x = nir.load %v : !nir.ptr<i32, private>
  nir.return
}
