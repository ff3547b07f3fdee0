// RUN: tepui-opt %s --nir-unroll-loops | FileCheck %s
// RUN: tepui-opt %s --nir-unroll-loops=budget=0 | FileCheck %s --check-prefix=INDIRECT
// RUN: tepui-opt %s --nir-unroll-loops=max-trips=2 | FileCheck %s --check-prefix=SHORT

!array = !nir.ptr<!nir.array<4 x i32>, function>
!element = !nir.ptr<i32, function>

nir.shader compute "main" {
  %0 = nir.const 0 : i32
  %1 = nir.const 1 : i32
  %3 = nir.const 3 : i32
  %8 = nir.const 8 : i32

  // CHECK-LABEL: @doubling
  // CHECK-COUNT-3: nir.imul
  // CHECK-NEXT: nir.return
  // INDIRECT-LABEL: @doubling
  // INDIRECT-NEXT: nir.loop
  // SHORT-LABEL: @doubling
  // SHORT-NEXT: nir.loop
  nir.func @doubling(%x: i32) -> i32 {
    %r = nir.loop (%i: i32 = %1, %product: i32 = %x) -> i32 {
      %done = nir.ieq %i, %8 : (i32, i32) -> i1
      nir.if %done {
        nir.break 1, %product : i32
      }
      %more = nir.imul %product, %x : i32
      nir.yield %i, %more : i32, i32
    } continue (%j: i32, %passed: i32) {
      %next = nir.ishl %j, %1 : i32
      nir.yield %next, %passed : i32, i32
    }
    nir.return %r : i32
  }

  // The inner loop has a count only in the copies of the outer: 1, 2 and 3.
  // CHECK-LABEL: @triangle
  // CHECK-NOT: nir.loop
  // CHECK-COUNT-6: nir.store
  // CHECK-NEXT: nir.return
  // INDIRECT-LABEL: @triangle
  nir.func @triangle() {
    %a = nir.var : !array
    nir.loop (%i: i32 = %0) {
      nir.loop (%k: i32 = %0) {
        %p = nir.deref %a[%k] : (!array, i32) -> !element
        nir.store %p, %i : !element
        %last = nir.ieq %k, %i : (i32, i32) -> i1
        nir.if %last {
          nir.break 1
        }
        nir.yield %k : i32
      } continue (%l: i32) {
        %next = nir.iadd %l, %1 : i32
        nir.yield %next : i32
      }
      nir.yield %i : i32
    } continue (%j: i32) {
      %next = nir.iadd %j, %1 : i32
      %more = nir.ult %next, %3 : (i32, i32) -> i1
      nir.if %more {
        nir.yield
      } else {
        nir.break 1
      }
      nir.yield %next : i32
    }
    nir.return
  }

  // CHECK-LABEL: @jumps
  // INDIRECT-LABEL: @jumps
  // INDIRECT-NEXT: nir.var
  // INDIRECT-NEXT: nir.scope {
  // INDIRECT-NEXT: nir.scope {
  // INDIRECT-NEXT: nir.if
  // INDIRECT-NEXT: nir.break 1
  // INDIRECT: nir.if
  // INDIRECT-NEXT: nir.break 2
  // INDIRECT-COUNT-3: nir.store
  // INDIRECT-NOT: nir.store
  nir.func @jumps(%skip: i1, %stop: i1) {
    %a = nir.var : !array
    nir.loop (%i: i32 = %0) {
      %done = nir.uge %i, %3 : (i32, i32) -> i1
      nir.if %done {
        nir.break 1
      }
      nir.if %skip {
        nir.continue 1, %i : i32
      }
      nir.if %stop {
        nir.break 1
      }
      %p = nir.deref %a[%i] : (!array, i32) -> !element
      nir.store %p, %i : !element
      nir.yield %i : i32
    } continue (%j: i32) {
      %next = nir.iadd %j, %1 : i32
      nir.yield %next : i32
    }
    nir.return
  }

  // A trip may pass the test by, so it gives no count.
  // CHECK-LABEL: @skipped_test
  // CHECK-NEXT: nir.loop
  // INDIRECT-LABEL: @skipped_test
  nir.func @skipped_test(%skip: i1) {
    nir.loop (%i: i32 = %0) {
      nir.barrier
      nir.if %skip {
        nir.continue 1, %i : i32
      }
      %done = nir.ieq %i, %3 : (i32, i32) -> i1
      nir.if %done {
        nir.break 1
      }
      nir.yield %i : i32
    } continue (%j: i32) {
      %next = nir.iadd %j, %1 : i32
      nir.yield %next : i32
    }
    nir.return
  }
  nir.return
}
