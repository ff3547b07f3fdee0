// RUN: %check-kernel
/*!
[test]
kernel_name: doubles
arg_out: 0 buffer double[3] 0x1p-60 0.3333333333333333 1.4142135623730951
arg_in: 1 double 0x1.00000004p0
arg_in: 2 double 3

[test]
kernel_name: halves
global_size: 3 0 0
arg_out: 0 buffer half[3] 2048 7.5 inf
arg_in: 1 buffer half[3] 1024 3.5 65504
arg_in: 2 half 0.5

[test]
name: Ties, subnormals and overflow
kernel_name: rounding
global_size: 10 0 0
arg_in: 0 buffer float[10] 2049 2051 2049.001 -0x1p-25 0x1.8p-24 -0x1.002p-25 65519.9 -65520 1e30 -inf
arg_out: 1 buffer ushort[10] 0x6800 0x6802 0x6801 0x8000 2 0x8001 0x7bff 0xfc00 0x7c00 0xfc00
arg_out: 2 buffer ushort[10] 0x6801 0x6802 0x6801 0x8001 2 0x8001 0x7bff 0xfc00 0x7c00 0xfc00
!*/

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void doubles(global double *out, double x, double three) {
  out[0] = fma(x, x, -0x1.00000008p0);
  out[1] = 1 / three;
  out[2] = sqrt(three - 1);
}

kernel void halves(global half *out, global const half *in, half addend) {
  size_t i = get_global_id(0);
  out[i] = in[i] + in[i] + addend;
}

// The doubles are just beyond the ties, by less than a float holds.
kernel void rounding(global const float *in, global half *floats, global half *doubles) {
  size_t i = get_global_id(0);
  vstore_half(in[i], i, floats);
  vstore_half(in[i] * (1 + 0x1p-40), i, doubles);
}
