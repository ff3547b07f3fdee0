// nir-lower-explicit-io names a buffer by its driver location in the format index-offset, and the
// interpreter takes that for its binding.
//
// RUN: check-passes %s --passes 'nir.shader(nir-lower-explicit-io{modes=ssbo format=index-offset})'

!block = !nir.struct<i32 at 0, !nir.array<? x vector<2xi32>, stride 16> at 32>
!pair = !nir.ptr<vector<2xi32>, ssbo>

nir.shader compute "a pointer chosen at run time" group_size [8, 1, 1] {
  %a = nir.var set 0 binding 0 : !nir.ptr<!block, ssbo>
  %b = nir.var set 0 binding 1 driver_location 1 : !nir.ptr<!block, ssbo>
  %one = nir.const 1 : i32
  %ids = nir.system_value global_id : vector<3xi32>
  %id = nir.extract %ids[0] : vector<3xi32>
  %p = nir.deref %a[%one, %id] : (!nir.ptr<!block, ssbo>, i32, i32) -> !pair
  %q = nir.deref %b[%one, %id] : (!nir.ptr<!block, ssbo>, i32, i32) -> !pair
  %x = nir.load %p : !pair
  %first = nir.extract %x[0] : vector<2xi32>
  %small = nir.ilt %first, %one : (i32, i32) -> i1
  %chosen = nir.if %small -> !pair {
    nir.yield %p : !pair
  } else {
    nir.yield %q : !pair
  }
  %y = nir.inot %x : vector<2xi32>
  nir.store %chosen, %y : !pair
  nir.return
}
