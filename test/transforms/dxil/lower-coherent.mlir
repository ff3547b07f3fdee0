// RUN: tepui-opt --dxil-lower-coherent %s | FileCheck %s

!block = !nir.ptr<!nir.struct<i32 at 0>, ssbo>

nir.shader compute "main" group_size [1, 1, 1] {
  %zero = nir.const 0 : i32
  %half = nir.const 0.5 : f32
  // CHECK: nir.var binding 0 flags(coherent)
  %block = nir.var binding 0 : !block
  %b = nir.descriptor %block[%zero] : !block -> !nir.buffer
  nir.store_mem ssbo(%b : !nir.buffer)[0 + %zero : i32] align 4 coherent, %zero : i32
  // CHECK: nir.atomic_mem ior
  %x = nir.atomic_mem load ssbo(%b : !nir.buffer)[%zero : i32] : i32
  // CHECK: nir.atomic_mem exchange
  %y = nir.atomic_mem store ssbo(%b : !nir.buffer)[%zero : i32] (%x : i32) : i32
  // CHECK: nir.loop
  // CHECK: nir.fadd exact
  // CHECK: nir.atomic_mem compare_exchange
  // CHECK: nir.break
  %z = nir.atomic_mem fadd ssbo(%b : !nir.buffer)[%zero : i32] (%half : f32) : f32
  nir.return
}
