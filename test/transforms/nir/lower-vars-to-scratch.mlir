// RUN: tepui-opt %s --nir-lower-vars-to-scratch=threshold=16 | FileCheck %s

!small = !nir.ptr<!nir.array<4 x f32>, function>
!large = !nir.ptr<!nir.array<5 x f32>, function>
!element = !nir.ptr<f32, function>

// CHECK: %moved = {{.*}} scratch>
// CHECK: %small = {{.*}} function>
// CHECK: %direct = {{.*}} function>
// CHECK: %cast = {{.*}} function>
// CHECK: nir.store %{{.*}} : !nir.ptr<f32, scratch>
nir.shader vertex "main" {
  %moved = nir.var "moved" : !large
  %small = nir.var "small" : !small
  %direct = nir.var "direct" : !large
  %cast = nir.var "cast" : !large
  %one = nir.const 1 : i32
  %i = nir.system_value vertex_index : i32
  %a = nir.deref %moved[%i] : (!large, i32) -> !element
  %b = nir.deref %small[%i] : (!small, i32) -> !element
  %c = nir.deref %direct[%one] : (!large, i32) -> !element
  %d = nir.deref %cast[%i] : (!large, i32) -> !element
  %address = nir.ptr_cast %d : !element to i64
  %x = nir.load %b : !element
  nir.store %a, %x : !element
  nir.return
}
