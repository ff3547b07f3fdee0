// RUN: %check-kernel
/*!
[test]
kernel_name: divide
global_size: 4 0 0
arg_out: 0 buffer float[4] 1.5 -0.25 0x1p-100 2 tolerance 2 ulp
arg_in: 1 buffer float[4] 0x1.8p127 0x1p125 0x1p27 6
arg_in: 2 buffer float[4] 0x1p127 -0x1p127 0x1p127 3

[test]
name: One rounding, where two would give zero
kernel_name: fused
arg_out: 0 buffer float[1] 0x1p-24
arg_in: 1 float 0x1.001p0
arg_in: 2 float -0x1.002p0
!*/

kernel void divide(global float *out, global const float *x, global const float *y) {
  size_t i = get_global_id(0);
  out[i] = x[i] / y[i];
}

kernel void fused(global float *out, float x, float y) { *out = fma(x, x, y); }
