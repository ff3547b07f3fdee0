// RUN: check-passes %s --passes 'nir.shader(nir-split-unaligned)'

!block = !nir.struct<!nir.array<? x i8, stride 1> at 0>

nir.shader compute "rows of 35 and 34 bytes" group_size [8, 1, 1] {
  %bytes = nir.var set 0 binding 0 : !nir.ptr<!block, ssbo>
  %zero = nir.const 0 : i32
  %odd = nir.const 35 : i32
  %even = nir.const 34 : i32
  %buffer = nir.descriptor %bytes[%zero] : !nir.ptr<!block, ssbo> -> !nir.buffer
  %ids = nir.system_value global_id : vector<3xi32>
  %id = nir.extract %ids[0] : vector<3xi32>
  %byOne = nir.imul %id, %odd : i32
  %byTwo = nir.imul %id, %even : i32
  %x = nir.load_mem ssbo(%buffer : !nir.buffer)[0 + %byOne : i32] align 1 : vector<3xi32>
  %y = nir.load_mem ssbo(%buffer : !nir.buffer)[1024 + %byTwo : i32] align 2 : vector<2xi64>
  nir.store_mem ssbo(%buffer : !nir.buffer)[1042 + %byTwo : i32] align 2, %x : vector<3xi32>
  nir.store_mem ssbo(%buffer : !nir.buffer)[13 + %byOne : i32] align 1, %y : vector<2xi64>
  nir.return
}
