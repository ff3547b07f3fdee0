// RUN: tepui-opt %s --r600-lower --convert-nir-to-r600 --r600-optimize | FileCheck %s

// Signs are sources, a comparison is the predicate, and components of one slot leave together.
// CHECK-LABEL: attributes = [{gpr = 1 : i64, location = 5 : i64}]
nir.shader vertex "main" {
  %in = nir.var location 5 : !nir.ptr<vector<2xf32>, input>
  %low = nir.var location 2 : !nir.ptr<f32, output>
  %high = nir.var location 2 component 3 : !nir.ptr<f32, output>
  %zero = nir.const 0.0 : f32
  %one = nir.const 1.0 : f32
  // CHECK: %[[IN:.*]]:2 = r600.input() mask 3 base 1
  %v = nir.load %in : !nir.ptr<vector<2xf32>, input>
  %x = nir.extract %v[0] : vector<2xf32>
  %y = nir.extract %v[1] : vector<2xf32>
  %size = nir.fabs %y : f32
  // CHECK: %[[D:.*]] = r600.alu ADD(%[[IN]]#0, neg abs %[[IN]]#1)
  %d = nir.fsub %x, %size : f32
  // CHECK: %[[R:.*]] = r600.alu CNDGT(neg %[[D]], %[[IN]]#0, %[[IN]]#1)
  %negative = nir.flt %d, %zero : (f32, f32) -> i1
  %r = nir.select %negative, %x, %y : (i1, f32, f32) -> f32
  // CHECK: r600.export(_, _, _, _) base 60 target 1
  // CHECK: r600.export(%[[R]], _, _, 1.0) target 2
  nir.store %low, %r : !nir.ptr<f32, output>
  nir.store %high, %one : !nir.ptr<f32, output>
  nir.return
}

// A break of two levels is taken again after the inner loop.
// CHECK-LABEL: entryPoint = "levels"
// CHECK: r600.loop
// CHECK:   %[[EXIT:.*]] = r600.loop
// CHECK:     PRED_SETE_INT
// CHECK:       %[[ONE:.*]] = r600.alu MOV(1)
// CHECK:       r600.break %[[ONE]]
// CHECK:   %[[AGAIN:.*]] = r600.alu PRED_SETE_INT(%[[EXIT]], 1)
// CHECK:   r600.if %[[AGAIN]] {
// CHECK-NEXT: r600.break
nir.shader compute "levels" group_size [4, 1, 1] {
  %shared = nir.var : !nir.ptr<i32, shared>
  %seven = nir.const 7 : i32
  nir.loop {
    nir.loop {
      %old = nir.atomic iadd %shared, %seven : (!nir.ptr<i32, shared>, i32) -> i32
      %same = nir.ieq %old, %seven : (i32, i32) -> i1
      nir.if %same {
        nir.break 2
      }
      %less = nir.ilt %old, %seven : (i32, i32) -> i1
      nir.if %less {
        nir.break 1
      }
      nir.yield
    } continue {
      nir.yield
    }
    nir.yield
  } continue {
    nir.yield
  }
  nir.return
}
