// RUN: tepui-opt %s --cl-round-halves | FileCheck %s

nir.shader kernel "k" {
  %x = nir.argument 0 "x" size 4 align 4 : f32
  // CHECK: %[[UNITS:.*]] = nir.fmul exact %x,
  // CHECK: nir.fround exact %[[UNITS]]
  // CHECK: nir.f2f %{{[0-9]+}} : (f32) -> f16
  %nearest = nir.f2f exact %x : (f32) -> f16
  // A conversion with a rounding mode corrects whatever the device gives.
  // CHECK-NEXT: nir.f2f exact|rtp %x
  %up = nir.f2f exact|rtp %x : (f32) -> f16
  %status = nir.printf ""(%nearest, %up : f16, f16)
  nir.return
}
