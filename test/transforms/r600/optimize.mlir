// RUN: tepui-opt %s --r600-optimize | FileCheck %s

r600.shader <{stage = "fragment"}> {
  // CHECK: %[[IN:.*]]:2 = r600.input() mask 3
  %in:3 = r600.input() mask 7
  // CHECK-NEXT: %[[FUSED:.*]] = r600.alu MULADD_IEEE(neg %[[IN]]#0, %[[IN]]#1, 3.0) clamp 1
  %product = r600.alu MUL_IEEE(%in#0, %in#1)
  %sum = r600.alu ADD(3.0, neg %product)
  %clamped = r600.alu MOV(%sum) clamp 1

  // Three sources have no absolute value.
  // CHECK-NEXT: MUL_IEEE(abs
  // CHECK-NEXT: %[[APART:.*]] = r600.alu ADD(
  %size = r600.alu MUL_IEEE(abs %in#0, %in#1)
  %apart = r600.alu ADD(%size, 3.0)

  // CHECK-NEXT: %[[X:.*]] = r600.alu INTERP_X(%[[IN]]#1, param[0]x, %[[IN]]#0, param[0]y) mask 1
  // CHECK-NEXT: %[[BLUE:.*]] = r600.fetch SAMPLE(%[[X]], _, _, _) mask 4
  %uv:2 = r600.alu INTERP_XY(%in#1, param[0]x, %in#0, param[0]y, %in#1, param[0]z, %in#0, param[0]w) mask 3
  %texel:4 = r600.fetch SAMPLE(%uv#0, _, _, _) mask 15
  %unused = r600.alu SIN(%in#2)

  // CHECK-NEXT: LDS_WRITE(0, %[[IN]]#0)
  // CHECK-NEXT: r600.rat ADD(%[[IN]]#0, _, _, _, %[[IN]]#1)
  %queued = r600.alu LDS_XCHG_RET(0, %in#0) : (i32) -> none
  %old = r600.alu MOV(queue) with(%queued) volatile 1 : (none) -> i32
  r600.rat ADD_RTN(%in#0, %in#2, _, _, %in#1)
  %returned = r600.fetch VFETCH(%in#2) mask 1 resource 160 volatile 1

  // CHECK-NEXT: KILLGT
  // CHECK-NEXT: r600.export(%[[FUSED]], %[[APART]], %[[BLUE]], _)
  r600.alu KILLGT(%in#0, 0)
  r600.export(%clamped, %apart, %texel#2, _)
}

// CHECK: %[[SHARED:.*]] = r600.alu MOV(cb[1, 8]x)
// CHECK-NEXT: MUL_IEEE(cb[1, 0]x, %[[SHARED]])
// CHECK-NEXT: MUL_IEEE(cb[1, 0]y, neg %[[SHARED]])
// CHECK-NEXT: %[[LAST:.*]] = r600.alu MUL_IEEE(neg cb[1, 0]z, %[[SHARED]])
// CHECK-NEXT: r600.export(%{{.*}}, %{{.*}}, %[[LAST]])
r600.shader <{stage = "fragment"}> {
  %x = r600.alu MUL_IEEE(cb[1, 0]x, cb[1, 8]x)
  %y = r600.alu MUL_IEEE(cb[1, 0]y, neg cb[1, 8]x)
  %z = r600.alu MUL_IEEE(cb[1, 0]z, cb[1, 8]x)
  %negated = r600.alu MOV(neg %z)
  r600.export(%x, %y, %negated)
}

// A branch goes with its last result.
// CHECK-LABEL: "idle"
// CHECK-NEXT: r600.export(0)
r600.shader <{entryPoint = "idle"}> {
  %x = r600.input() mask 1
  %p = r600.alu PRED_SETGT(%x, 0) : (i32) -> none
  %r = r600.if %p : i32 {
    %texel = r600.fetch LD(%x) mask 1 resource 18
    r600.yield %texel
  } else {
    r600.yield %x
  }
  r600.export(0)
}
