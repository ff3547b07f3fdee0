// RUN: %check-kernel
/*!
[config]
clc_version_min: 30
global_size: 3 0 0
local_size: 3 0 0

[test]
kernel_name: spaces
arg_in: 0 buffer int4[3] repeat 7 0 0 0
arg_out: 0 buffer int4[3] 107 20 30 4  7 121 31 2  7 22 132 1

[test]
kernel_name: tickets
arg_out: 0 buffer int[3] repeat 43
!*/

kernel void spaces(global int4 *out) {
  size_t i = get_global_id(0);
  local int shared[3];
  int own = 30 + i;
  shared[i] = 20 + i;
  int *all[] = {(global int *)&out[i], &shared[i], &own};
  int *p = all[i];
  *p += 100;
  int space = 4 * (to_global(p) != 0) + 2 * (to_local(p) != 0) + (to_private(p) != 0);
  out[i].yzw = (int3)(shared[i], own, space);
}

global int counter = 40;

kernel void tickets(global int *out) {
  atomic_inc(&counter);
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[get_global_id(0)] = counter;
}
