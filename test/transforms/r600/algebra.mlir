// RUN: tepui-opt %s --r600-optimize | FileCheck %s

// CHECK-LABEL: "constants"
// CHECK: %[[X:.*]] = r600.input
// CHECK-NEXT: %[[FOLDED:.*]] = r600.alu MULADD_IEEE(%[[X]], 15.0, 12.0)
// CHECK-NEXT: MULADD_IEEE(%[[X]], 3.0, 1.0) exact 1
// CHECK-NEXT: MULADD_IEEE(%{{.*}}, 5.0, 7.0) exact 1
r600.shader <{entryPoint = "constants"}> {
  %x = r600.input() mask 1
  %a = r600.alu MULADD_IEEE(%x, 3.0, 1.0)
  %b = r600.alu MUL_IEEE(%a, 5.0)
  %c = r600.alu ADD(%b, 7.0)
  %d = r600.alu MULADD_IEEE(%x, 3.0, 1.0) exact 1
  %e = r600.alu MUL_IEEE(%d, 5.0) exact 1
  %f = r600.alu ADD(%e, 7.0) exact 1
  r600.export(%c, %f)
}

// The product of the two scalars serves both components.
// CHECK-LABEL: "scalars"
// CHECK: %[[V:.*]]:2 = r600.input
// CHECK-NEXT: %[[X:.*]] = r600.alu SIN
// CHECK-NEXT: %[[Y:.*]] = r600.alu COS
// CHECK-NEXT: %[[BOTH:.*]] = r600.alu MUL_IEEE(cb[0, 0]x, cb[0, 0]y)
// CHECK-NEXT: MUL_IEEE(%[[X]], %[[BOTH]])
// CHECK-NEXT: MUL_IEEE(%[[Y]], %[[BOTH]])
// CHECK-NEXT: r600.export
r600.shader <{entryPoint = "scalars"}> {
  %v:2 = r600.input() mask 3
  %x = r600.alu SIN(%v#0)
  %y = r600.alu COS(%v#1)
  %a = r600.alu MUL_IEEE(%x, cb[0, 0]x)
  %b = r600.alu MUL_IEEE(%y, cb[0, 0]x)
  %c = r600.alu MUL_IEEE(%a, cb[0, 0]y)
  %d = r600.alu MUL_IEEE(%b, cb[0, 0]y)
  r600.export(%c, %d)
}

// The translation of a matrix starts the sum, unless the sum is exact.
// CHECK-LABEL: "translation"
// CHECK: %[[V:.*]]:2 = r600.input
// CHECK-NEXT: %[[FIRST:.*]] = r600.alu MULADD_IEEE(cb[0, 0]x, %[[V]]#0, cb[0, 2]x)
// CHECK-NEXT: MULADD_IEEE(cb[0, 1]x, %[[V]]#1, %[[FIRST]])
// CHECK-NEXT: MUL_IEEE(cb[0, 0]y, %[[V]]#0) exact 1
// CHECK-NEXT: MULADD_IEEE
// CHECK-NEXT: ADD(%{{.*}}, cb[0, 2]y) exact 1
r600.shader <{entryPoint = "translation"}> {
  %v:2 = r600.input() mask 3
  %a = r600.alu MUL_IEEE(cb[0, 0]x, %v#0)
  %b = r600.alu MULADD_IEEE(cb[0, 1]x, %v#1, %a)
  %c = r600.alu ADD(%b, cb[0, 2]x)
  %d = r600.alu MUL_IEEE(cb[0, 0]y, %v#0) exact 1
  %e = r600.alu MULADD_IEEE(cb[0, 1]y, %v#1, %d) exact 1
  %f = r600.alu ADD(%e, cb[0, 2]y) exact 1
  r600.export(%c, %f)
}

// A dot product does not wait for its vector to be scaled.
// CHECK-LABEL: "factor"
// CHECK: %[[V:.*]]:4 = r600.input
// CHECK-NEXT: %[[SCALE:.*]] = r600.alu RECIPSQRT_IEEE
// CHECK-NEXT: %[[X:.*]] = r600.alu MUL_IEEE(%[[V]]#0, %[[V]]#2)
// CHECK-NEXT: %[[DOT:.*]] = r600.alu MULADD_IEEE(%[[V]]#1, %[[V]]#3, %[[X]])
// CHECK-NEXT: MUL_IEEE(%[[DOT]], %[[SCALE]])
r600.shader <{entryPoint = "factor"}> {
  %v:4 = r600.input() mask 15
  %s = r600.alu RECIPSQRT_IEEE(%v#0)
  %x = r600.alu MUL_IEEE(%v#0, %s)
  %y = r600.alu MUL_IEEE(%v#1, %s)
  %a = r600.alu MUL_IEEE(%x, %v#2)
  %b = r600.alu MULADD_IEEE(%y, %v#3, %a)
  r600.export(%b)
}

// 1 - x * x is at most one, and nothing is known of 1 - x.
// CHECK-LABEL: "range"
// CHECK: %[[X:.*]] = r600.input
// CHECK-NEXT: MULADD_IEEE(neg %[[X]], %[[X]], 1.0) clamp 1
// CHECK-NEXT: ADD
// CHECK-NEXT: MAX_DX10
r600.shader <{entryPoint = "range"}> {
  %x = r600.input() mask 1
  %a = r600.alu MULADD_IEEE(neg %x, %x, 1.0)
  %b = r600.alu MAX_DX10(%a, 0)
  %c = r600.alu ADD(1.0, neg %x)
  %d = r600.alu MAX_DX10(%c, 0)
  r600.export(%b, %d)
}

// CHECK-LABEL: "modifiers"
// CHECK: %[[V:.*]]:2 = r600.input
// CHECK-NEXT: %[[HALF:.*]] = r600.alu SQRT_IEEE(%[[V]]#0) scale 3
// CHECK-NEXT: %[[SUM:.*]] = r600.alu ADD(neg %[[V]]#0, neg %[[V]]#1)
// CHECK-NEXT: %[[SINE:.*]] = r600.alu SIN(neg %[[SUM]])
// CHECK-NEXT: MULADD_IEEE(%[[V]]#1, 3.0, 3.0)
// CHECK-NEXT: %[[POWER:.*]] = r600.alu EXP_IEEE
// CHECK-NEXT: r600.export(%[[HALF]], %[[SUM]], %[[SINE]], %[[POWER]])
r600.shader <{entryPoint = "modifiers"}> {
  %v:2 = r600.input() mask 3
  %root = r600.alu SQRT_IEEE(%v#0)
  %half = r600.alu MUL_IEEE(%root, 0.5)
  %sum = r600.alu ADD(%v#0, %v#1)
  %sine = r600.alu SIN(%sum)
  %negated = r600.alu MOV(neg %sum)
  %product = r600.alu MUL_IEEE(%v#1, 3.0)
  %power = r600.alu EXP_IEEE(%product)
  %scaled = r600.alu MUL_IEEE(%power, 8.0)
  r600.export(%half, %negated, %sine, %scaled)
}

// CHECK-LABEL: "bits"
// CHECK: %[[X:.*]] = r600.input
// CHECK-NEXT: %[[BIT:.*]] = r600.alu AND_INT(%[[X]], 1)
// CHECK-NEXT: CNDE_INT(%[[BIT]], -1.0, 3.0)
// CHECK-NEXT: BFE_UINT(%[[X]], 3, 4)
r600.shader <{entryPoint = "bits"}> {
  %x = r600.input() mask 1
  %shifted = r600.alu LSHL_INT(%x, 1)
  %bit = r600.alu AND_INT(%shifted, 2)
  %real = r600.alu INT_TO_FLT(%bit)
  %corner = r600.alu MULADD_IEEE(%real, 2.0, -1.0)
  %high = r600.alu LSHR_INT(%x, 3)
  %field = r600.alu AND_INT(%high, 15)
  r600.export(%corner, %field)
}

// (x + 1) * 12 + y is 12 more than x * 12 + y.
// CHECK-LABEL: "addresses"
// CHECK: MULLO_INT
// CHECK-NEXT: %[[FIRST:.*]] = r600.alu ADD_INT
// CHECK-NEXT: %[[SECOND:.*]] = r600.alu ADD_INT(%[[FIRST]], 12)
// CHECK-NEXT: r600.export(%[[FIRST]], %[[SECOND]])
r600.shader <{entryPoint = "addresses"}> {
  %v:2 = r600.input() mask 3
  %row = r600.alu MULLO_INT(%v#0, 12)
  %first = r600.alu ADD_INT(%row, %v#1)
  %next = r600.alu ADD_INT(%v#0, 1)
  %nextRow = r600.alu MULLO_INT(%next, 12)
  %second = r600.alu ADD_INT(%nextRow, %v#1)
  r600.export(%first, %second)
}

// What follows a branch fetches the texel anyway. The cosine stays where it is.
// CHECK-LABEL: "hoist"
// CHECK: %[[TEXEL:.*]] = r600.fetch LD
// CHECK-NEXT: PRED_SETGT
// CHECK-NEXT: %[[R:.*]] = r600.if
// CHECK-NEXT: COS(%[[TEXEL]])
// CHECK-NOT: r600.fetch
// CHECK: r600.export(%[[R]], %[[TEXEL]])
r600.shader <{entryPoint = "hoist"}> {
  %x = r600.input() mask 1
  %p = r600.alu PRED_SETGT(%x, 0) : (i32) -> none
  %r = r600.if %p : i32 {
    %early = r600.fetch LD(%x) mask 1 resource 18
    %cosine = r600.alu COS(%early)
    r600.yield %cosine
  } else {
    r600.yield %x
  }
  %late = r600.fetch LD(%x) mask 1 resource 18
  r600.export(%r, %late)
}

// CHECK-LABEL: "index"
// CHECK: SET_CF_IDX0
// CHECK-NEXT: resource 18
// CHECK-NEXT: resource 22
r600.shader <{entryPoint = "index"}> {
  %x = r600.input() mask 1
  %first = r600.alu MOVA_INT(cb[0, 0]x) : () -> none
  r600.alu SET_CF_IDX0() with(%first) : (none) -> ()
  %a = r600.fetch LD(%x) mask 1 resource 18 indexed 1
  %second = r600.alu MOVA_INT(cb[0, 0]x) : () -> none
  r600.alu SET_CF_IDX0() with(%second) : (none) -> ()
  %b = r600.fetch LD(%x) mask 1 resource 22 indexed 1
  r600.export(%a, %b)
}

// Neighbouring words come in one fetch, but not from the two sides of a write.
// CHECK-LABEL: "words"
// CHECK: %[[WORDS:.*]]:3 = r600.fetch VFETCH({{.*}}) mask 7 {{.*}} format 47
// CHECK-NEXT: r600.rat
// CHECK-NEXT: %[[LAST:.*]] = r600.fetch VFETCH({{.*}}) mask 1 base 12
// CHECK-NEXT: r600.export(%[[WORDS]]#0, %[[WORDS]]#1, %[[WORDS]]#2, %[[LAST]])
r600.shader <{entryPoint = "words"}> {
  %x = r600.input() mask 1
  %a:4 = r600.fetch VFETCH(%x) mask 15 resource 168 format 13 volatile 1
  %b:4 = r600.fetch VFETCH(%x) mask 15 base 4 resource 168 format 29 volatile 1
  r600.rat STORE_TYPED(%x, _, _, _, %x)
  %c:4 = r600.fetch VFETCH(%x) mask 15 base 12 resource 168 format 13 volatile 1
  r600.export(%a#0, %b#0, %b#1, %c#0)
}

// The sine is the same in each turn, and the second product is the negative of the first.
// CHECK-LABEL: "loop"
// CHECK: %[[SINE:.*]] = r600.alu SIN
// CHECK-NEXT: r600.loop
// CHECK: %[[PRODUCT:.*]] = r600.alu MUL_IEEE
// CHECK-NEXT: MIN_DX10(%[[PRODUCT]], neg %[[PRODUCT]])
r600.shader <{entryPoint = "loop"}> {
  %x = r600.input() mask 1
  r600.loop(%x) {
  ^bb0(%y: i32):
    %sine = r600.alu SIN(%x)
    %a = r600.alu MUL_IEEE(%sine, %y)
    %b = r600.alu MUL_IEEE(neg %y, %sine)
    %next = r600.alu MIN_DX10(%a, %b)
    r600.yield %next
  }
}

// CHECK-LABEL: "selects"
// CHECK: %[[V:.*]]:2 = r600.input
// CHECK-NEXT: %[[MASK:.*]] = r600.alu SETGT_DX10(%[[V]]#0, %[[V]]#1)
// CHECK-NEXT: %[[FACTOR:.*]] = r600.alu CNDE_INT(%[[MASK]], 3.0, 5.0)
// CHECK-NEXT: %[[PRODUCT:.*]] = r600.alu MUL_IEEE(%[[V]]#0, %[[FACTOR]])
// CHECK-NEXT: %[[REAL:.*]] = r600.alu SETGT(%[[V]]#0, %[[V]]#1)
// CHECK-NEXT: %[[MASKED:.*]] = r600.alu CNDE_INT(%[[MASK]], %[[V]]#1, 0)
// CHECK-NEXT: r600.export(%[[PRODUCT]], %[[REAL]], %[[MASKED]])
r600.shader <{entryPoint = "selects"}> {
  %v:2 = r600.input() mask 3
  %difference = r600.alu ADD(%v#0, neg %v#1)
  %mask = r600.alu SETGT_DX10(%difference, 0)
  %a = r600.alu MUL_IEEE(%v#0, 3.0)
  %b = r600.alu MUL_IEEE(%v#0, 5.0)
  %product = r600.alu CNDE_INT(%mask, %a, %b)
  %real = r600.alu CNDE_INT(%mask, 0, 1.0)
  %whole = r600.alu RNDNE(%real)
  %opposite = r600.alu CNDE_INT(%mask, 1.0, 0)
  %masked = r600.alu MUL_IEEE(%v#1, %opposite)
  r600.export(%product, %whole, %masked)
}

// Neighbouring opcodes do not take each other's place in the table, wherever their sources lie.
// CHECK-LABEL: "neighbours"
// CHECK-COUNT-8: r600.alu M{{IN|AX}}_DX10
// CHECK-NOT: r600.alu
r600.shader <{entryPoint = "neighbours"}> {
  %v:4 = r600.input() mask 15
  %mina0 = r600.alu MIN_DX10(%v#0, 2.0)
  %maxa0 = r600.alu MAX_DX10(%v#0, 2.0)
  %mina1 = r600.alu MIN_DX10(%v#1, 2.0)
  %maxa1 = r600.alu MAX_DX10(%v#1, 2.0)
  %mina2 = r600.alu MIN_DX10(%v#2, 2.0)
  %maxa2 = r600.alu MAX_DX10(%v#2, 2.0)
  %mina3 = r600.alu MIN_DX10(%v#3, 2.0)
  %maxa3 = r600.alu MAX_DX10(%v#3, 2.0)
  r600.export(%mina0, %mina1, %mina2, %mina3)
  r600.export(%maxa0, %maxa1, %maxa2, %maxa3)
  %minb0 = r600.alu MIN_DX10(%v#0, 2.0)
  %maxb0 = r600.alu MAX_DX10(%v#0, 2.0)
  %minb1 = r600.alu MIN_DX10(%v#1, 2.0)
  %maxb1 = r600.alu MAX_DX10(%v#1, 2.0)
  %minb2 = r600.alu MIN_DX10(%v#2, 2.0)
  %maxb2 = r600.alu MAX_DX10(%v#2, 2.0)
  %minb3 = r600.alu MIN_DX10(%v#3, 2.0)
  %maxb3 = r600.alu MAX_DX10(%v#3, 2.0)
  r600.export(%minb0, %minb1, %minb2, %minb3)
  r600.export(%maxb0, %maxb1, %maxb2, %maxb3)
}
