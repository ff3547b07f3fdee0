// RUN: check-passes %s --passes 'nir.shader(nir-lower-explicit-io,dxil-lower-coherent)'
// RUN: check-passes %s --passes nir-to-dxil-pipeline

!row = !nir.struct<i32 at 0, i32 at 4, f32 at 8, f32 at 12>
!block = !nir.struct<!nir.array<? x !row, stride 16> at 0>

nir.shader compute "atomics that DXIL lacks" group_size [8, 1, 1] {
  %rows = nir.var set 0 binding 0 : !nir.ptr<!block, ssbo>
  %0 = nir.const 0 : i32
  %1 = nir.const 1 : i32
  %2 = nir.const 2 : i32
  %3 = nir.const 3 : i32
  %ids = nir.system_value global_id : vector<3xi32>
  %id = nir.extract %ids[0] : vector<3xi32>
  %a = nir.deref %rows[%0, %id, %0] : (!nir.ptr<!block, ssbo>, i32, i32, i32) -> !nir.ptr<i32, ssbo>
  %b = nir.deref %rows[%0, %id, %1] : (!nir.ptr<!block, ssbo>, i32, i32, i32) -> !nir.ptr<i32, ssbo>
  %c = nir.deref %rows[%0, %id, %2] : (!nir.ptr<!block, ssbo>, i32, i32, i32) -> !nir.ptr<f32, ssbo>
  %d = nir.deref %rows[%0, %id, %3] : (!nir.ptr<!block, ssbo>, i32, i32, i32) -> !nir.ptr<f32, ssbo>
  %x = nir.atomic load %a : (!nir.ptr<i32, ssbo>) -> i32
  %y = nir.load coherent %b : !nir.ptr<i32, ssbo>
  %unused = nir.atomic store %b, %x : (!nir.ptr<i32, ssbo>, i32) -> i32
  %u = nir.i2f %x : (i32) -> f32
  %v = nir.i2f %y : (i32) -> f32
  nir.store coherent %c, %u : !nir.ptr<f32, ssbo>
  %old = nir.atomic fadd %c, %v : (!nir.ptr<f32, ssbo>, f32) -> f32
  nir.store %d, %v : !nir.ptr<f32, ssbo>
  %last = nir.atomic fmax %d, %old : (!nir.ptr<f32, ssbo>, f32) -> f32
  nir.return
}
