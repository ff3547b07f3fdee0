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
