// RUN: check-passes %s --passes 'nir.shader(nir-lower-system-values)'

!row = !nir.array<8 x vector<4xi32>, stride 16>
!block = !nir.struct<!nir.array<? x !row, stride 128> at 0>

nir.shader compute "ids and masks" group_size [5, 4, 2] {
  %out = nir.var set 0 binding 0 : !nir.ptr<!block, ssbo>
  %zero = nir.const 0 : i32
  %forty = nir.const 40 : i32
  %groups = nir.system_value workgroup_id : vector<3xi32>
  %group = nir.extract %groups[0] : vector<3xi32>
  %index = nir.system_value local_index : i32
  %first = nir.imul %group, %forty : i32
  %id = nir.iadd %first, %index : i32
  nir.func @put(%slot: i32, %value: vector<4xi32>) {
    %p = nir.deref %out[%zero, %id, %slot] : (!nir.ptr<!block, ssbo>, i32, i32, i32) -> !nir.ptr<vector<4xi32>, ssbo>
    nir.store %p, %value : !nir.ptr<vector<4xi32>, ssbo>
    nir.return
  }

  %wide = nir.system_value global_id : vector<3xi64>
  %global = nir.u2u %wide : (vector<3xi64>) -> vector<3xi32>
  %size = nir.system_value global_size : vector<3xi32>
  %local = nir.system_value workgroup_size : vector<3xi32>
  %a = nir.vec %global[0], %global[1], %global[2], %local[1] : vector<3xi32>
  %b = nir.vec %size[0], %size[1], %size[2], %local[2] : vector<3xi32>
  %eq = nir.system_value subgroup_eq_mask : vector<4xi32>
  %ge = nir.system_value subgroup_ge_mask : vector<4xi32>
  %gt = nir.system_value subgroup_gt_mask : vector<4xi32>
  %le = nir.system_value subgroup_le_mask : vector<4xi32>
  %lt = nir.system_value subgroup_lt_mask : vector<4xi32>
  %1 = nir.const 1 : i32
  %2 = nir.const 2 : i32
  %3 = nir.const 3 : i32
  %4 = nir.const 4 : i32
  %5 = nir.const 5 : i32
  %6 = nir.const 6 : i32
  nir.call @put(%zero, %a) : (i32, vector<4xi32>) -> ()
  nir.call @put(%1, %b) : (i32, vector<4xi32>) -> ()
  nir.call @put(%2, %eq) : (i32, vector<4xi32>) -> ()
  nir.call @put(%3, %ge) : (i32, vector<4xi32>) -> ()
  nir.call @put(%4, %gt) : (i32, vector<4xi32>) -> ()
  nir.call @put(%5, %le) : (i32, vector<4xi32>) -> ()
  nir.call @put(%6, %lt) : (i32, vector<4xi32>) -> ()
  nir.return
}
