// RUN: %check-kernel
/*!
[test]
kernel_name: copy
dimensions: 2
global_size: 2 2 0
arg_in: 0 image float 9 image_type 2d image_width 1 image_height 1 \
          image_channel_order R image_channel_data_type FLOAT
arg_in: 1 image char2 1 -1 2 -2 3 -3 4 -4 image_type 2d image_width 2 image_height 2 \
          image_channel_order RG image_channel_data_type SIGNED_INT8
arg_out: 2 image float4 1 -1 2 1  3 -3 2 1  2 -2 2 1  4 -4 2 1 \
          image_type 2d image_width 2 image_height 2 \
          image_channel_order RGBA image_channel_data_type FLOAT

[test]
kernel_name: describe
arg_out: 0 buffer int[5] 1 1 2 1 3
arg_in: 1 image half 1 2 3 4 5 6 image_type 3d image_width 2 image_height 1 image_depth 3 \
          image_channel_order R image_channel_data_type HALF_FLOAT
!*/

kernel void copy(read_only image2d_t unused, read_only image2d_t in, write_only image2d_t out) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  int4 texel = read_imagei(in, at);
  write_imagef(out, at.yx, (float4)(texel.x, texel.y, get_image_width(out), texel.w));
}

kernel void describe(global int *out, read_only image3d_t image) {
  out[0] = get_image_channel_order(image) == CLK_R;
  out[1] = get_image_channel_data_type(image) == CLK_HALF_FLOAT;
  vstore3(get_image_dim(image).xyz, 0, out + 2);
}
