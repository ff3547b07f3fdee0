// RUN: tepui-opt %s --r600-schedule | FileCheck %s
// RUN: tepui-opt %s --r600-schedule --r600-schedule | FileCheck %s

// Independent work fills all five slots, and the next group reads it without registers.
// CHECK-LABEL: "full"
// CHECK: r600.group
// CHECK-COUNT-4: r600.alu {{[xyzw]}} ADD
// CHECK-NEXT: r600.alu t SIN
// CHECK-NEXT: r600.group
// CHECK-NEXT: DOT_IEEE(pv %{{.*}}, pv %{{.*}}, pv %{{.*}}, pv %{{.*}}, pv %{{.*}}, 2.0)
r600.shader <{entryPoint = "full"}> {
  %in:4 = r600.input() mask 15
  %a = r600.alu ADD(%in#0, 1.0)
  %b = r600.alu ADD(%in#1, 1.0)
  %c = r600.alu ADD(%in#2, 1.0)
  %d = r600.alu ADD(%in#3, 1.0)
  %e = r600.alu SIN(%in#0)
  %r = r600.alu DOT_IEEE(%a, %b, %c, %d, %e, 2.0)
  r600.export(%r)
}

// Three halves of the constant cache take two groups.
// CHECK-LABEL: "constants"
// CHECK: r600.group
// CHECK-COUNT-2: MOV
// CHECK-NEXT: r600.group
// CHECK-NEXT: MOV
r600.shader <{entryPoint = "constants"}> {
  %a = r600.alu MOV(cb[0, 0]x)
  %b = r600.alu MOV(cb[0, 0]z)
  %c = r600.alu MOV(cb[0, 1]x)
  r600.export(%a, %b, %c)
}

// Four registers in one channel are more than a group can read.
// CHECK-LABEL: "ports"
// CHECK: MOV
// CHECK-NEXT: r600.group
// CHECK-NEXT: DOT_IEEE(pv
r600.shader <{entryPoint = "ports"}> {
  %a = r600.input() mask 1
  %b = r600.input() mask 1 base 1
  %c = r600.input() mask 1 base 2
  %d = r600.input() mask 1 base 3
  %r = r600.alu DOT_IEEE(%a, %b, %c, %d)
  r600.export(%r)
}

// Fetches share a clause unless one reads another.
// CHECK-LABEL: "fetches"
// CHECK: r600.clause
// CHECK-NEXT: resource 18
// CHECK-NEXT: resource 20
// CHECK-NEXT: r600.clause
// CHECK-NEXT: resource 19
r600.shader <{entryPoint = "fetches"}> {
  %in = r600.input() mask 1
  %a = r600.fetch LD(%in) mask 1 resource 18
  %b = r600.fetch LD(%a) mask 1 resource 19
  %c = r600.fetch LD(%in) mask 1 resource 20
  r600.export(%b, %c)
}

// A counter needs no copy, and values that change places do.
// CHECK-LABEL: "merges"
// CHECK: r600.loop
// CHECK: r600.if
// CHECK-DAG: ADD_INT
// CHECK-DAG: MOV
// CHECK-DAG: MOV
// CHECK-NOT: MOV
// CHECK: r600.yield %{{.*}}, %{{.*}}, %{{.*}}
r600.shader <{entryPoint = "merges"}> {
  %in:3 = r600.input() mask 7
  r600.loop(%in#0, %in#1, %in#2) {
  ^bb0(%i: i32, %a: i32, %b: i32):
    %done = r600.alu PRED_SETE_INT(%i, %a) : (i32, i32) -> none
    r600.if %done { r600.break } else { r600.yield }
    %next = r600.alu ADD_INT(%i, 1)
    r600.yield %next, %b, %a
  }
}

// A product and the sums after it share a group, unless they are exact.
// CHECK-LABEL: "chain"
// CHECK: DOT_IEEE(%{{.*}}, 1.0, %{{.*}}, 5.0, %{{.*}}, 3.0)
// CHECK-NOT: DOT
// CHECK: MULADD_IEEE({{.*}}) exact 1
r600.shader <{entryPoint = "chain"}> {
  %in:3 = r600.input() mask 7
  %a = r600.alu MUL_IEEE(%in#0, 3.0)
  %b = r600.alu MULADD_IEEE(%in#1, 5.0, %a)
  %c = r600.alu ADD(%b, %in#2)
  %d = r600.alu MUL_IEEE(%c, 3.0) exact 1
  %e = r600.alu MULADD_IEEE(%c, 5.0, %d) exact 1
  r600.export(%e)
}

// CHECK-LABEL: "chain on R700"
// CHECK: DOT4_IEEE(%{{.*}}, 5.0, %{{.*}}, 3.0, 0, 0, 0, 0)
r600.shader <{chip = "rv770", entryPoint = "chain on R700"}> {
  %in:2 = r600.input() mask 3
  %a = r600.alu MUL_IEEE(%in#0, 3.0)
  %b = r600.alu MULADD_IEEE(%in#1, 5.0, %a)
  r600.export(%b)
}

// A reciprocal leaves one of Cayman's slots, and a multiplication of integers none.
// CHECK-LABEL: "cayman"
// CHECK: r600.group
// CHECK-NEXT: r600.alu x RECIP_IEEE
// CHECK-NEXT: r600.alu w FLOOR
// CHECK-NEXT: r600.group
// CHECK-NEXT: r600.alu x MULLO_INT
// CHECK-NEXT: r600.group
// CHECK-NEXT: CEIL
r600.shader <{chip = "cayman", entryPoint = "cayman"}> {
  %in = r600.input() mask 1
  %a = r600.alu RECIP_IEEE(%in)
  %b = r600.alu FLOOR(%in)
  %c = r600.alu MULLO_INT(%a, %b)
  %d = r600.alu CEIL(%a)
  r600.export(%c, %d)
}

// What does not depend on a branch fills the slots before it, but adds no group there.
// CHECK-LABEL: "guests"
// CHECK: r600.group
// CHECK-DAG: PRED_SETGT
// CHECK-DAG: SIN
// CHECK-DAG: FLOOR
// CHECK-NEXT: r600.if
// CHECK: COS
r600.shader <{entryPoint = "guests"}> {
  %in = r600.input() mask 1
  %p = r600.alu PRED_SETGT(%in, 0) : (i32) -> none
  %r = r600.if %p : i32 {
    %a = r600.alu SIN(%in)
    %b = r600.alu COS(%a)
    r600.yield %b
  } else {
    r600.yield %in
  }
  %c = r600.alu FLOOR(%in)
  %d = r600.alu ADD(%c, %r)
  r600.export(%d)
}

// The queue of the local data share gives one word as it is asked for the next.
// CHECK-LABEL: "queue"
// CHECK: LDS_READ_RET
// CHECK-NEXT: r600.group
// CHECK-NEXT: LDS_READ_RET
// CHECK-NEXT: MOV(queue)
// CHECK-NEXT: r600.group
// CHECK-NEXT: MOV(queue)
r600.shader <{entryPoint = "queue"}> {
  %first = r600.alu LDS_READ_RET(0) : () -> none
  %a = r600.alu MOV(queue) with(%first) : (none) -> i32
  %second = r600.alu LDS_READ_RET(4) : () -> none
  %b = r600.alu MOV(queue) with(%second) : (none) -> i32
  r600.export(%a, %b)
}

// A kill ends its clause, so it takes no earlier slot than it must.
// CHECK-LABEL: "kill"
// CHECK: SIN
// CHECK-NEXT: r600.group
// CHECK-NEXT: KILLGT
// CHECK-NEXT: COS
// CHECK-NEXT: r600.export
r600.shader <{entryPoint = "kill"}> {
  %in = r600.input() mask 1
  r600.alu KILLGT(%in, 0)
  %a = r600.alu SIN(%in)
  %b = r600.alu COS(%a)
  r600.export(%b)
}
