// RUN: tepui-opt %s --cl-lower-signs | FileCheck %s

nir.shader kernel "k" {
  %x = nir.argument 0 "x" size 4 align 4 : f32
  %y = nir.argument 1 "y" size 4 align 4 : f32
  // CHECK-DAG: %[[SIGN:.*]] = nir.const -2147483648 : i32
  // CHECK-DAG: %[[REST:.*]] = nir.const 2147483647 : i32
  // CHECK:     nir.ixor {{.*}}, %[[SIGN]]
  %negated = nir.fneg exact %x : f32
  // CHECK:     nir.iand {{.*}}, %[[REST]]
  %size = nir.fabs exact %x : f32
  // A sum hides the bits of its terms.
  // CHECK:     nir.fabs exact %y
  %term = nir.fabs exact %y : f32
  %sum = nir.fadd exact %term, %x : f32
  %status = nir.printf ""(%negated, %size, %sum : f32, f32, f32)
  nir.return
}
