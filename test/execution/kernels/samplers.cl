// RUN: %check-kernel
/*!
[config]
global_size: 6 0 0
arg_in: 3 image float 10 20 30 40 image_type 1d image_width 4 \
          image_channel_order R image_channel_data_type FLOAT
arg_in: 4 image uint 10 20 30 40 image_type 1d image_width 4 \
          image_channel_order R image_channel_data_type UNSIGNED_INT32

[test]
kernel_name: both
arg_in: 1 sampler normalized_coords 0 addressing_mode CLAMP_TO_EDGE filter_mode NEAREST
arg_in: 2 buffer float[6] -1000 -0.5 0.99 1 3.9 4
arg_out: 0 buffer int2[6] 10 10  10 10  10 10  20 20  40 40  40 40

[test]
kernel_name: both
arg_in: 1 sampler normalized_coords 0 addressing_mode CLAMP filter_mode NEAREST
arg_in: 2 buffer float[6] -70 -0.5 0.99 1 3.9 4
arg_out: 0 buffer int2[6] 0 0  0 0  10 10  20 20  40 40  0 0

[test]
kernel_name: both
arg_in: 1 sampler normalized_coords 1 addressing_mode CLAMP_TO_EDGE filter_mode NEAREST
arg_in: 2 buffer float[6] -0.3 -0.1 0.3 0.9 1.1 1.6
arg_out: 0 buffer int2[6] 10 10  10 10  20 20  40 40  40 40  40 40

[test]
kernel_name: both
arg_in: 1 sampler normalized_coords 1 addressing_mode REPEAT filter_mode NEAREST
arg_in: 2 buffer float[6] -0.3 -0.1 0.3 0.9 1.1 1.6
arg_out: 0 buffer int2[6] 30 30  40 40  20 20  40 40  10 10  30 30

[test]
kernel_name: both
arg_in: 1 sampler normalized_coords 1 addressing_mode MIRRORED_REPEAT filter_mode NEAREST
arg_in: 2 buffer float[6] -0.3 -0.1 0.3 0.9 1.1 1.6
arg_out: 0 buffer int2[6] 20 20  10 10  20 20  40 40  40 40  20 20

[test]
kernel_name: filtered
arg_in: 1 sampler normalized_coords 0 addressing_mode CLAMP filter_mode LINEAR
arg_in: 2 buffer float[6] 0 0.5 1 1.25 3.5 4
arg_out: 0 buffer float[6] 5 10 15 17.5 40 20

[test]
kernel_name: literals
arg_out: 0 buffer float2[6] 1.5 1  1.5 1  1.5 1  3.5 3  3.5 3  3.5 3
arg_in: 1 image float 1 2 3 4 image_type 1d_array image_width 2 image_array_size 2 \
          image_channel_order R image_channel_data_type FLOAT
arg_in: 2 buffer float[6] -3 0 0.5 0.6 1 9
!*/

kernel void both(global int2 *out, sampler_t sampler, global const float *at,
                 read_only image1d_t floats, read_only image1d_t integers) {
  size_t i = get_global_id(0);
  out[i] = (int2)(read_imagef(floats, sampler, at[i]).x, read_imageui(integers, sampler, at[i]).x);
}

kernel void filtered(global float *out, sampler_t sampler, global const float *at,
                     read_only image1d_t floats, read_only image1d_t integers) {
  out[get_global_id(0)] = read_imagef(floats, sampler, at[get_global_id(0)]).x;
}

constant sampler_t linear = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;

kernel void literals(global float2 *out, read_only image1d_array_t layers, global const float *layer,
                     read_only image1d_t floats, read_only image1d_t integers) {
  size_t i = get_global_id(0);
  out[i] = (float2)(read_imagef(layers, linear, (float2)(1, layer[i])).x,
                    read_imagef(layers, nearest, (float2)(0, layer[i])).x);
}
