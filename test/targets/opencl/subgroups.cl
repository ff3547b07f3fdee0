// A runtime whose device has wave operations turns sub-groups on.

// RUN: rm -rf %t && tepui-run --strict --on dxil --containers %t %s && %validate %t/*.dxil
/*!
[config]
clc_version_min: 30
build_options: -cl-ext=+cl_khr_subgroups,+__opencl_c_subgroups

[test]
kernel_name: k
global_size: 3 0 0
local_size: 3 0 0
arg_out: 0 buffer int4[3] 6 0 3 2  6 1 3 2  6 3 3 2
!*/

kernel void k(global int4 *out) {
  int x = get_sub_group_local_id() + 1;
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  out[x - 1] = (int4)(sub_group_reduce_add(x), sub_group_scan_exclusive_add(x), get_sub_group_size(),
                      sub_group_broadcast(x, 1) * sub_group_any(x == 3) * get_num_sub_groups());
}
