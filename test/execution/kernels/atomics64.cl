// RUN: rm -rf %t && tepui-run --strict --on dxil --containers %t %s && %validate %t/*.dxil
// RUN: tepui-run --strict --on nir %s
// RUN: not tepuic --target r600 %s --out-dir %t 2>&1 | FileCheck %s
// RUN: not tepuic --lower-64-bit %s --out-dir %t 2>&1 | FileCheck %s
/*!
[test]
kernel_name: sum
global_size: 8 0 0
local_size: 4 0 0
arg_in: 0 buffer ulong[1] 8
arg_out: 0 buffer ulong[1] 0x800000000
arg_in: 1 buffer int[4] NULL
!*/

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

kernel void sum(global ulong *total, local uint *terms) {
  local ulong partial;
  size_t i = get_local_id(0);
  if (i == 0)
    partial = 0;
  terms[i] = -1;
  barrier(CLK_LOCAL_MEM_FENCE);
  atom_add(&partial, terms[3 - i]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (i == 0)
    // CHECK: atomics64.cl:[[@LINE+1]]:{{[0-9]+}}: error: the device has no 64-bit atomics
    atom_add(total, partial);
}
