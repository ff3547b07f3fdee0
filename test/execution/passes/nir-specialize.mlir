// RUN: check-passes %s --passes 'nir.shader(nir-specialize)'

!block = !nir.struct<!nir.array<? x i32, stride 4> at 0>
!table = !nir.array<spec 1 x i32>

nir.shader compute "a length and the group size" group_size [1, 1, 1] {
  %zero = nir.const 0 : i32
  %one = nir.const 1 : i32
  %width = nir.spec_const 0 = 6 : i32
  %step = nir.spec_const 1 = -3 : i32
  %length = nir.isub %width, %step : i32
  nir.spec_length 1 = %length : i32
  nir.spec_group_size %width, %one, %one
  %out = nir.var set 0 binding 0 : !nir.ptr<!block, ssbo>
  %table = nir.var flags(zeroed) : !nir.ptr<!table, private>
  %ids = nir.system_value global_id : vector<3xi32>
  %id = nir.extract %ids[0] : vector<3xi32>
  %p = nir.deref %out[%zero, %id] : (!nir.ptr<!block, ssbo>, i32, i32) -> !nir.ptr<i32, ssbo>
  %x = nir.load %p : !nir.ptr<i32, ssbo>
  %index = nir.umod %x, %length : i32
  %last = nir.isub %length, %one : i32
  %written = nir.deref %table[%index] : (!nir.ptr<!table, private>, i32) -> !nir.ptr<i32, private>
  %read = nir.deref %table[%last] : (!nir.ptr<!table, private>, i32) -> !nir.ptr<i32, private>
  nir.store %written, %x : !nir.ptr<i32, private>
  %y = nir.load %read : !nir.ptr<i32, private>
  %sum = nir.iadd %y, %step : i32
  nir.store %p, %sum : !nir.ptr<i32, ssbo>
  nir.return
}
