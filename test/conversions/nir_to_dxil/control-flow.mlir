// RUN: tepui-opt --split-input-file --convert-nir-to-dxil %s | FileCheck %s

// A conditional break is one branch, two values that swap are two phis, and an inner merge that
// only passes a value on has no block.
// CHECK-LABEL: name = loop
// CHECK: dxil.br ^[[HEAD:bb[0-9]+]](
// CHECK-NEXT: ^[[HEAD]](%[[A:.*]]: i32, %[[B:.*]]: i32):
// CHECK-NEXT: dxil.compare uge %[[A]]
// CHECK-NEXT: dxil.br %{{.*}} : i1, ^[[EXIT:bb[0-9]+]], ^[[HEAD]](%[[B]], %[[A]] : i32, i32)
// CHECK-NEXT: ^[[EXIT]]:
// CHECK: dxil.br %{{.*}} : i1, ^[[INNER:bb[0-9]+]], ^[[END:bb[0-9]+]](%[[A]] : i32)
// CHECK-NEXT: ^[[INNER]]:
// CHECK-NEXT: dxil.compare
// CHECK-NEXT: dxil.br %{{.*}} : i1, ^[[END]](%{{.*}} : i32), ^[[FORWARD:bb[0-9]+]]
// CHECK-NEXT: ^[[FORWARD]]:
// CHECK-NEXT: dxil.br ^[[END]](
// CHECK-NEXT: ^[[END]](
nir.shader fragment "loop" {
  %zero = nir.const 0 : i32
  %out = nir.var location 0 : !nir.ptr<i32, output>
  %id = nir.system_value sample_id : i32
  %last = nir.loop (%a : i32 = %zero, %b : i32 = %id) -> i32 {
    %done = nir.uge %a, %id : (i32, i32) -> i1
    nir.if %done {
      nir.break 1, %a : i32
    }
    nir.yield %b, %a : i32, i32
  } continue (%c : i32, %d : i32) {
    nir.yield %c, %d : i32, i32
  }
  %odd = nir.ine %last, %zero : (i32, i32) -> i1
  %r = nir.if %odd -> i32 {
    %small = nir.ult %last, %id : (i32, i32) -> i1
    %inner = nir.if %small -> i32 {
      nir.yield %zero : i32
    } else {
      nir.yield %id : i32
    }
    nir.yield %inner : i32
  } else {
    nir.yield %last : i32
  }
  nir.store_io %out[0 + %zero], %r : !nir.ptr<i32, output>, i32
  nir.return
}

// -----

// A wave operation before a break stays in its loop by an edge that is never taken.
// CHECK-LABEL: name = wave
// CHECK: dxil.array <memory = constant, name = dx.break.cond, data = [0]>
// CHECK: %[[ALWAYS:.*]] = dxil.compare eq
// CHECK: WaveActiveOp
// CHECK: StoreOutput
// CHECK-NEXT: dxil.br %[[ALWAYS]] : i1
nir.shader fragment "wave" {
  %zero = nir.const 0 : i32
  %out = nir.var location 0 : !nir.ptr<i32, output>
  %id = nir.system_value sample_id : i32
  nir.loop {
    %first = nir.subgroup elect() : () -> i1
    nir.if %first {
      %sum = nir.scan reduce iadd %id : i32
      nir.store_io %out[0 + %zero], %sum : !nir.ptr<i32, output>, i32
      nir.break 1
    }
    nir.yield
  } continue {
    nir.yield
  }
  nir.return
}

// -----

// A loop that never ends gets an exit, and the position, written only after it, is completed.
// CHECK-LABEL: name = endless
// CHECK-COUNT-4: dxil.call StoreOutput.f32(0, 0,
// CHECK: dxil.br %{{.*}} : i1
// CHECK: dxil.return
nir.shader vertex "endless" {
  %zero = nir.const 0 : i32
  %one = nir.const 1.0 : f32
  %position = nir.var builtin position : !nir.ptr<vector<4xf32>, output>
  nir.loop {
    nir.yield
  } continue {
    nir.yield
  }
  nir.store_io %position[0 + %zero], %one : !nir.ptr<vector<4xf32>, output>, f32
  nir.return
}
