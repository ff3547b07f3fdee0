// RUN: tepui-opt --dxil-infer-image-formats %s | FileCheck %s

!image = !nir.image<d1, si32, storage>

nir.shader compute "main" group_size [1, 1, 1] {
  %zero = nir.const 0 : i32
  // CHECK: nir.var binding 0 : !nir.ptr<!nir.image<d1, si32, storage format r32i>, handle>
  // CHECK-NOT: nir.var
  %variable = nir.var binding 0 : !nir.ptr<!image, handle>
  %image = nir.descriptor %variable[%zero] : !nir.ptr<!image, handle> -> !image
  %old = nir.image_atomic imin %image[%zero] (%zero : i32) : !image, i32 -> i32
  nir.return
}
