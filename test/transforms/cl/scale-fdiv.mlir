// RUN: tepui-opt %s --cl-scale-fdiv --cl-scale-fdiv | FileCheck %s

nir.shader kernel "k" {
  %x = nir.argument 0 "x" size 4 align 4 : f32
  %y = nir.argument 1 "y" size 4 align 4 : f32
  // Once, however often the pass runs.
  // CHECK: nir.select
  // CHECK: %[[SCALE:.*]] = nir.select
  // CHECK-NEXT: %[[X:.*]] = nir.fmul exact %x, %[[SCALE]]
  // CHECK-NEXT: %[[Y:.*]] = nir.fmul exact %y, %[[SCALE]]
  // CHECK-NEXT: nir.fdiv exact %[[X]], %[[Y]]
  %a = nir.fdiv exact %x, %y : f32
  // CHECK-NEXT: nir.fdiv %x, %y
  %native = nir.fdiv %x, %y : f32
  // CHECK-NEXT: nir.fdiv exact %x,
  %three = nir.const 3.0 : f32
  %third = nir.fdiv exact %x, %three : f32
  // CHECK-NEXT: %[[QUARTER:.*]] = nir.fmul exact %x,
  // CHECK-NEXT: nir.fdiv exact %[[QUARTER]],
  %huge = nir.const 3.0e38 : f32
  %tiny = nir.fdiv exact %x, %huge : f32
  %status = nir.printf ""(%a, %native, %third, %tiny : f32, f32, f32, f32)
  nir.return
}
