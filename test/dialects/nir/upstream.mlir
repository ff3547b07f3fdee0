// Upstream's passes keep the meaning of jumps and of operations across invocations.

// RUN: tepui-opt %s --canonicalize --cse --loop-invariant-code-motion --sccp --canonicalize | FileCheck %s

!image = !nir.image<d1, f32>

nir.shader fragment "main" {
  // CHECK-LABEL: @jumps
  // CHECK: nir.loop
  // CHECK: nir.break 1
  // CHECK: nir.continue 1
  // CHECK: nir.return
  // CHECK: nir.barrier
  nir.func @jumps(%a: i1, %b: i1, %c: i1) {
    nir.loop {
      nir.if %a {
        nir.break 1
      }
      nir.if %b {
        nir.continue 1
      }
      nir.if %c {
        nir.return
      }
      nir.barrier
      nir.yield
    } continue {
      nir.yield
    }
    nir.return
  }

  // The result of a construct comes from its breaks too.
  // CHECK-LABEL: @results
  // CHECK: %[[R:.*]] = nir.scope
  // CHECK: nir.return %[[R]]
  nir.func @results(%c: i1, %x: i32) -> i32 {
    %one = nir.const 1 : i32
    %r = nir.scope -> i32 {
      nir.if %c {
        nir.break 1, %x : i32
      }
      nir.yield %one : i32
    }
    nir.return %r : i32
  }

  // Arithmetic is merged, but what depends on the active invocations stays where it is.
  // CHECK-LABEL: @convergent
  // CHECK: nir.loop
  // CHECK-NOT: nir.fneg
  // CHECK-NEXT: nir.derivative
  // CHECK-NEXT: nir.scan
  // CHECK-NEXT: nir.subgroup
  // CHECK-NEXT: nir.tex
  nir.func @convergent(%c: i1, %x: f32, %t: !image, %s: !nir.sampler) -> f32 {
    %0 = nir.fneg %x : f32
    %1 = nir.derivative x %0 : f32
    %2 = nir.scan reduce fadd %0 : f32
    %3 = nir.subgroup broadcast_first(%0) : (f32) -> f32
    %4 = nir.tex sample %t sampler %s coord(%0 : f32) comparator %x : !image -> f32
    %before = nir.vec %1, %2, %3, %4 : f32
    %after = nir.loop -> vector<4xf32> {
      %5 = nir.fneg %x : f32
      %6 = nir.derivative x %5 : f32
      %7 = nir.scan reduce fadd %5 : f32
      %8 = nir.subgroup broadcast_first(%5) : (f32) -> f32
      %9 = nir.tex sample %t sampler %s coord(%5 : f32) comparator %x : !image -> f32
      nir.if %c {
        %all = nir.vec %6, %7, %8, %9 : f32
        nir.break 1, %all : vector<4xf32>
      }
      nir.yield
    } continue {
      nir.yield
    }
    %r = nir.fdot %before, %after : (vector<4xf32>, vector<4xf32>) -> f32
    nir.return %r : f32
  }

  // CHECK-LABEL: @folds
  // CHECK-SAME: (%[[V:.*]]: vector<2xf32>)
  // CHECK-NOT: nir.{{vec|extract|derivative|ishl}}
  // CHECK: nir.return %[[V]],
  nir.func @folds(%v: vector<2xf32>) -> (vector<2xf32>, i32) {
    %x = nir.extract %v[0] : vector<2xf32>
    %unused = nir.derivative x %x : f32
    %same = nir.vec %x, %v[1] : f32, vector<2xf32>
    %count = nir.const 33 : i32
    %shifted = nir.ishl %count, %count : i32
    nir.return %same, %shifted : vector<2xf32>, i32
  }
  nir.return
}
