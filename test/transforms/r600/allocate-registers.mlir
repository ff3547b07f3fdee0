// RUN: tepui-opt %s --r600-allocate-registers | FileCheck %s
// RUN: tepui-opt %s --r600-allocate-registers | tepui-translate --export-r600 -o %t
// RUN: not tepui-translate --export-r600 %s 2>&1 | FileCheck %s --check-prefix=EARLY
// EARLY: the shader needs r600-schedule and r600-allocate-registers

// The array is above the two registers of a compute shader.
// CHECK: r600.shader <{arrays = 3 : i64, gprs = 5 : i64
r600.shader <{arrays = 3}> {
  %in = r600.input() mask 1
  // A value that outlives the next group takes a clause temporary, and one that does not, nothing.
  // CHECK: SIN({{.*}}) -> T0.
  // CHECK: COS({{.*}}) -> _.
  // CHECK: EXP_IEEE({{.*}}) -> _.
  %a = r600.alu SIN(%in)
  %b = r600.alu COS(%a)
  %c = r600.alu EXP_IEEE(%b)
  // CHECK: ADD({{.*}}) -> [[PLACE:R[01]\.[xyzw]]]
  %sum = r600.alu ADD(%a, %c)
  %p = r600.alu PRED_SETGT(%sum, 0) : (i32) -> none
  // All that meets in a merge has one place.
  // CHECK: r600.if {{.*}} -> [[PLACE]] {
  // CHECK: FLOOR({{.*}}) -> [[PLACE]]
  %r = r600.if %p : i32 {
    %d = r600.alu FLOOR(%sum)
    r600.yield %d
  } else {
    r600.yield %sum
  }
  r600.alu MOV(%r) mask 1 to_array 1 base 2
}
