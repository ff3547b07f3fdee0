// The passes have an order, and say so when it is not kept.

// RUN: tepui-opt %s --cl-lower-images --cl-lower-kernel-args --nir-to-dxil-pipeline | FileCheck %s
// RUN: not tepui-opt %s --cl-lower-kernel-args 2>&1 | FileCheck %s --check-prefix=ARGS
// RUN: not tepui-opt %s --convert-nir-to-dxil 2>&1 | FileCheck %s --check-prefix=CONVERT
// RUN: not tepui-opt %s --r600-lower 2>&1 | FileCheck %s --check-prefix=R600

// The buffers come after the image. A fence for the device makes them coherent.
// CHECK: dxil.resource <name = image, class = uav, {{.*}}register = 1
// CHECK: dxil.resource <name = buffers, class = uav, {{.*}}register = 2, {{.*}}coherent
// ARGS: error: an image or a sampler is used in a way that has no lowering
// CONVERT: error: a kernel needs cl-lower first
// R600: error: a kernel needs cl-lower{pool} first
nir.shader kernel "k" {
  %out = nir.argument 0 "out" size 8 align 8 : !nir.ptr<i32, global>
  %image = nir.argument 1 "image" size 8 align 8 : !nir.image<d1, f32, storage>
  %size = nir.tex size %image : !nir.image<d1, f32, storage> -> i32
  nir.store %out, %size : !nir.ptr<i32, global>
  nir.barrier memory(device) on(buffer)
  nir.return
}
