// Work-items store bytes and shorts into one word, and each keeps the others'.
// RUN: %check-kernel
// RUN: rm -rf %t.low
// RUN: tepui-run --strict --on dxil --lower-16-bit --lower-64-bit --containers %t.low %s
// RUN: %validate %t.low/*.dxil
// RUN: ls %t.low/*.dxil | xargs -n1 %disassemble | grep '^  ' | not grep -wE 'i16|half|i64'
/*!
[config]
global_size: 6 0 0
local_size: 6 0 0

[test]
kernel_name: neighbours
arg_in: 0 buffer uchar[8] repeat 99
arg_in: 1 buffer short[8] repeat 99
arg_out: 0 buffer uchar[8] 99 255 254 253 252 251 250 99
arg_out: 1 buffer short[8] 99 -5000 -4000 -3000 -2000 -1000 0 99

[test]
kernel_name: unaligned
arg_in: 0 buffer uchar[16] 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15
arg_out: 1 buffer ulong[6] 0x0706050403020100 0x0807060504030201 0x0908070605040302 \
                           0x0a09080706050403 0x0b0a090807060504 0x0c0b0a0908070605
!*/

kernel void neighbours(global uchar *bytes, global short *shorts) {
  local uchar local_bytes[6];
  local short local_shorts[6];
  int i = get_local_id(0);
  local_bytes[5 - i] = 250 + i;
  local_shorts[5 - i] = -1000 * i;
  barrier(CLK_LOCAL_MEM_FENCE);
  bytes[i + 1] = local_bytes[i];
  shorts[i + 1] = local_shorts[i];
}

typedef struct __attribute__((packed)) {
  ulong value;
} Unaligned;

kernel void unaligned(global const uchar *in, global ulong *out) {
  size_t i = get_global_id(0);
  out[i] = ((global const Unaligned *)(in + i))->value;
}
