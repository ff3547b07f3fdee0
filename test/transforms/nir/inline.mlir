// RUN: tepui-opt %s --split-input-file --verify-diagnostics --nir-inline | FileCheck %s

// CHECK-LABEL: "nested"
// CHECK-NOT: nir.func
// CHECK: %[[X:.*]] = nir.system_value
// CHECK-NEXT: %[[A:.*]] = nir.imul %[[X]], %[[X]]
// CHECK-NEXT: %[[B:.*]] = nir.imul %[[A]], %[[A]]
// CHECK-NEXT: %[[C:.*]] = nir.imul %[[B]], %[[B]]
// CHECK-NEXT: %[[D:.*]] = nir.imul %[[C]], %[[C]]
// CHECK-NEXT: nir.store %{{.*}}, %[[D]]
nir.shader compute "nested" {
  %out = nir.var : !nir.ptr<i32, shared>
  nir.func @square(%x: i32) -> i32 {
    %r = nir.imul %x, %x : i32
    nir.return %r : i32
  }
  nir.func @fourth(%x: i32) -> i32 {
    %a = nir.call @square(%x) : (i32) -> i32
    %b = nir.call @square(%a) : (i32) -> i32
    nir.return %b : i32
  }
  %x = nir.system_value local_index : i32
  %a = nir.call @fourth(%x) : (i32) -> i32
  %b = nir.call @fourth(%a) : (i32) -> i32
  nir.store %out, %b : !nir.ptr<i32, shared>
  nir.return
}

// -----

// CHECK-LABEL: "early_return"
// CHECK: nir.scope -> i32 {
// CHECK-NEXT: nir.loop {
// CHECK-NEXT: nir.if
// CHECK-NEXT: nir.break 2, %{{.*}} : i32
// CHECK: nir.break 1, %{{.*}} : i32
nir.shader compute "early_return" {
  nir.func @find(%c: i1, %x: i32) -> i32 {
    nir.loop {
      nir.if %c {
        nir.return %x : i32
      }
      nir.break 1
    } continue {
      nir.yield
    }
    nir.return %x : i32
  }
  %c = nir.undef : i1
  %x = nir.undef : i32
  %r = nir.call @find(%c, %x) : (i1, i32) -> i32
  nir.return
}

// -----

nir.shader compute "recursion" {
  nir.func @again() {
    // expected-error @+1 {{the function 'again' calls itself}}
    nir.call @again() : () -> ()
    nir.return
  }
  nir.return
}

// -----

nir.shader kernel "graph" {
  // expected-error @+1 {{run nir-structurize first}}
  nir.func @jump() {
    nir.br ^end
  ^end:
    nir.return
  }
  nir.return
}
