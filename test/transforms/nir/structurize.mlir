// RUN: tepui-opt %s --nir-structurize | FileCheck %s --implicit-check-not=^bb
// RUN: tepui-opt %s --nir-structurize --nir-vars-to-ssa --nir-optimize | FileCheck %s --check-prefix=CLEAN

nir.shader kernel "main" {
  %one = nir.const 1 : i32

  // CHECK-LABEL: @diamond
  // CHECK-NOT: nir.unreachable
  // CLEAN-LABEL: @diamond
  // CLEAN-NEXT: %[[R:.*]] = nir.if %{{.*}} -> i32 {
  // CLEAN-NEXT: nir.barrier
  // CLEAN: } else {
  // CLEAN: nir.return %[[R]]
  nir.func @diamond(%c: i1, %x: i32) -> i32 {
    nir.cond_br %c, ^left, ^right
  ^left:
    nir.barrier
    nir.br ^end(%x : i32)
  ^right:
    nir.br ^end(%one : i32)
  ^never:
    nir.unreachable
  ^end(%r: i32):
    nir.return %r : i32
  }

  // What follows a loop is outside it, where invocations have met again.
  // CHECK-LABEL: @loop
  // CHECK: nir.loop (%[[I:.*]]: i32 =
  // CHECK: %[[NEXT:.*]] = nir.iadd %[[I]]
  // CHECK-NEXT: nir.store %[[VARIABLE:.*]], %[[NEXT]]
  // CHECK: nir.break 1
  // CHECK: nir.continue 1, %[[NEXT]]
  // CHECK: } continue
  // CHECK: nir.barrier
  // CHECK-NEXT: nir.load %[[VARIABLE]]
  // CLEAN-LABEL: @loop
  // CLEAN-NEXT: nir.loop (%{{.*}}) -> i32
  nir.func @loop(%n: i32) -> i32 {
    nir.br ^head(%one : i32)
  ^head(%i: i32):
    %next = nir.iadd %i, %one : i32
    %done = nir.uge %next, %n : (i32, i32) -> i1
    nir.cond_br %done, ^end, ^again
  ^again:
    nir.br ^head(%next : i32)
  ^end:
    nir.barrier
    nir.return %next : i32
  }

  // CHECK-LABEL: @irreducible
  // CHECK: nir.loop (%[[ENTRY:.*]]: i32 =
  // CHECK: nir.ieq %[[ENTRY]]
  // CHECK-NOT: nir.loop
  // CHECK-COUNT-2: nir.barrier
  // CHECK-NOT: nir.barrier
  nir.func @irreducible(%c: i1, %d: i1) {
    nir.cond_br %c, ^ping, ^pong
  ^ping:
    nir.barrier on(shared)
    nir.cond_br %d, ^pong, ^end
  ^pong:
    nir.barrier on(buffer)
    nir.br ^ping
  ^end:
    nir.return
  }
  nir.return
}
