// The atomics and collective functions of OpenCL C 3.0.

// RUN: tepui-translate --opencl-to-spirv --cl-option=-cl-std=CL3.0 %s -o %t.spv && spirv-val %t.spv
// RUN: %check-kernel
/*!
[config]
clc_version_min: 30

[test]
kernel_name: collectives
dimensions: 2
global_size: 3 2 0
local_size: 3 2 0
arg_out: 0 buffer int4[6] 21 -4 3 0x401  21 -4 4 0x401  21 -4 4 0x401  21 -4 4 0x401  21 -4 5 0x401  21 -4 6 0x401
arg_out: 1 buffer float[6] 0 3 7 8 10 15
arg_in: 2 buffer int[6] 3 4 1 2 5 6

[test]
kernel_name: atomics
arg_in: 0 buffer int[6] 5 5 5 0 0 0
arg_out: 0 buffer int[6] -1 9 0 5 1 1
!*/

kernel void collectives(global int4 *out, global float *before, global const int *in) {
  size_t i = get_global_linear_id();
  int x = in[get_local_linear_id()];
  out[i] = (int4)(work_group_reduce_add(x), work_group_reduce_min(2 - x), work_group_scan_inclusive_max((uint)x),
                  work_group_broadcast(x, 1, 0) << 8 | work_group_all(x > 1) << 4 | work_group_any(x > 5));
  before[i] = work_group_scan_exclusive_add((float)x);
}

kernel void atomics(global int *x) {
  global atomic_int *atoms = (global atomic_int *)x;
  atomic_fetch_min_explicit(atoms, -1, memory_order_relaxed, memory_scope_work_group);
  int expected = 4;
  bool first = atomic_compare_exchange_strong(atoms + 1, &expected, 8);
  bool second = atomic_compare_exchange_strong(atoms + 1, &expected, 9);
  x[3] = expected + first;
  x[4] = second;
  x[5] = atomic_flag_test_and_set((global atomic_flag *)x + 2);
  atomic_flag_clear((global atomic_flag *)x + 2);
}
