// RUN: check-passes %s --random 40 --passes 'nir.shader(nir-lower-memcpy)'

!row = !nir.struct<!nir.array<40 x i32, stride 4> at 0, !nir.matrix<2 x vector<3xf32>, stride 16, row_major> at 160>
!plain = !nir.struct<!nir.array<40 x i32>, !nir.matrix<2 x vector<3xf32>>>
!block = !nir.struct<!nir.array<? x !row, stride 256> at 0>

nir.shader compute "between layouts, and by bytes" group_size [4, 1, 1] {
  %from = nir.var set 0 binding 0 : !nir.ptr<!block, ssbo>
  %to = nir.var set 0 binding 1 : !nir.ptr<!block, ssbo>
  %bytes = nir.var set 0 binding 2 : !nir.ptr<!block, ssbo>
  %local = nir.var : !nir.ptr<!plain, function>
  %zero = nir.const 0 : i32
  %eleven = nir.const 11 : i32
  %ids = nir.system_value global_id : vector<3xi32>
  %id = nir.extract %ids[0] : vector<3xi32>
  %source = nir.deref %from[%zero, %id] : (!nir.ptr<!block, ssbo>, i32, i32) -> !nir.ptr<!row, ssbo>
  %target = nir.deref %to[%zero, %id] : (!nir.ptr<!block, ssbo>, i32, i32) -> !nir.ptr<!row, ssbo>
  %raw = nir.deref %bytes[%zero, %id] : (!nir.ptr<!block, ssbo>, i32, i32) -> !nir.ptr<!row, ssbo>
  nir.copy %local, %source : !nir.ptr<!plain, function>, !nir.ptr<!row, ssbo>
  nir.copy %target, %local : !nir.ptr<!row, ssbo>, !nir.ptr<!plain, function>
  %size = nir.imul %id, %eleven : i32
  nir.copy %raw, %source size %size : i32 : !nir.ptr<!row, ssbo>, !nir.ptr<!row, ssbo>
  nir.copy %source, %raw size %eleven : i32 : !nir.ptr<!row, ssbo>, !nir.ptr<!row, ssbo>
  nir.return
}
