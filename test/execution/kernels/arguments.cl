// RUN: %check-kernel
/*!
[test]
kernel_name: packed
global_size: 3 0 0
arg_out: 0 buffer int4[3] 1 0x05040302 0x0706 8  1 0x05040302 0x0908 9  1 0x05040302 0x0b0a 10
arg_in: 1 char 8
arg_in: 2 uchar16 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16

[test]
kernel_name: mixed
arg_out: 0 buffer long[5] -1 6 -300 0x123456789 9
arg_in: 1 char -1
arg_in: 2 float3 1 2 3
arg_in: 3 short -300
arg_in: 4 long 0x123456789
arg_in: 5 uchar3 2 3 4

[test]
kernel_name: local_arguments
global_size: 4 0 0
local_size: 4 0 0
arg_out: 0 buffer int[4] 333 222 111 0
arg_in: 1 buffer char[5] NULL
arg_in: 2 buffer int4[4] NULL

[test]
name: More groups than one dispatch takes
kernel_name: ids
dimensions: 2
global_size: 1 65537 0
local_size: 1 1 0
global_offset: 5 100 0
arg_out: 0 buffer uint[6] 5 65636 65536 65537 100 2
!*/

typedef struct __attribute__((packed)) {
  char first;
  int word;
  ushort halves[5];
  char last;
} Packed;

kernel void packed(global int4 *out, char before, Packed packed) {
  size_t i = get_global_id(0);
  out[i] = (int4)(packed.first, packed.word, packed.halves[i], before + packed.last - 16 + i);
}

kernel void mixed(global long *out, char c, float3 v, short s, long l, uchar3 u) {
  out[0] = c;
  out[1] = (int)(v.x + v.y + v.z);
  out[2] = s;
  out[3] = l;
  out[4] = u.x + u.y + u.z;
}

kernel void local_arguments(global int *out, local char *bytes, local int4 *vectors) {
  local int own[4];
  size_t i = get_local_id(0);
  bytes[i] = i;
  vectors[i] = 10 * i;
  own[i] = 100 * i;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = bytes[3 - i] + vectors[3 - i].w + own[3 - i];
}

kernel void ids(global uint *out) {
  if (get_group_id(1) + 1 != get_num_groups(1))
    return;
  out[0] = get_global_id(0);
  out[1] = get_global_id(1);
  out[2] = get_group_id(1);
  out[3] = get_global_size(1);
  out[4] = get_global_offset(1);
  out[5] = get_work_dim();
}
