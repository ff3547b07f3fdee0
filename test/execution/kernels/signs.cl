// A change of sign touches nothing else, even in a NaN or a subnormal.
// RUN: %check-kernel
/*!
[test]
kernel_name: signs
global_size: 3 0 0
arg_in: 0 buffer uint[3] 0x7fc00001 0xffc00002 0x80000003
arg_out: 1 buffer uint[3] 0xffc00001 0x7fc00002 3
arg_out: 2 buffer uint[3] 0x7fc00001 0x7fc00002 3
!*/

kernel void signs(global const float *x, global float *negated, global float *size) {
  size_t i = get_global_id(0);
  negated[i] = -x[i];
  size[i] = fabs(x[i]);
}
