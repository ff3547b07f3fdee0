// RUN: tepui-opt --dxil-lower-discard %s | FileCheck %s

nir.shader fragment "main" {
  %front = nir.system_value front_facing : i1
  // CHECK: nir.discard demote if %[[C:.*]]
  // CHECK-NEXT: nir.if %[[C]] {
  // CHECK-NEXT: nir.return
  nir.discard terminate if %front
  // Nothing after the last subgroup operation can tell a helper from a lane that has ended.
  // CHECK: nir.subgroup
  // CHECK-NEXT: nir.discard demote
  // CHECK-NEXT: nir.discard demote
  %any = nir.subgroup any(%front) : (i1) -> i1
  nir.discard terminate if %any
  nir.discard demote if %front
  nir.return
}
