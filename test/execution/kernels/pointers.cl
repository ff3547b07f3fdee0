// RUN: %check-kernel
/*!
[config]
global_size: 4 0 0
local_size: 4 0 0

[test]
kernel_name: chosen
arg_in: 0 buffer int[4] 1 2 3 4
arg_in: 1 buffer int[4] 10 20 30 40
arg_out: 0 buffer int[4] 1 -2 3 -4
arg_out: 1 buffer int[4] -10 20 -30 40

[test]
kernel_name: swapped
arg_in: 0 buffer int[4] 1 2 3 4
arg_in: 1 buffer int[4] repeat 0
arg_in: 2 int 3
arg_out: 0 buffer int[4] 4 8 12 16
arg_out: 1 buffer int[4] 8 16 24 32

[test]
kernel_name: optional
arg_out: 0 buffer int[4] repeat -1
arg_in: 1 buffer int[4] NULL

[test]
kernel_name: optional
arg_out: 0 buffer int[4] 5 6 7 8
arg_in: 1 buffer int[4] 5 6 7 8

[test]
kernel_name: many
arg_out: 0 buffer int[4] 1 5 9 13
arg_in: 1 buffer int[1] 1
arg_in: 2 buffer int[1] 2
arg_in: 3 buffer int[1] 3
arg_in: 4 buffer int[1] 4
arg_in: 5 buffer int[1] 5
arg_in: 6 buffer int[1] 6
arg_in: 7 buffer int[1] 7
arg_in: 8 buffer int[1] 8
arg_in: 9 buffer int[1] 9
arg_in: 10 buffer int[1] 10
arg_in: 11 buffer int[1] 11
arg_in: 12 buffer int[1] 12
arg_in: 13 buffer int[1] 13

[test]
kernel_name: tables
arg_out: 0 buffer int[4] 2 -3 700 7
arg_in: 1 buffer short[4] 500 600 700 800

[test]
kernel_name: private_choice
arg_out: 0 buffer int[4] 2002 1032 1502 1003
arg_in: 1 buffer int[4] 1 3 5 1

[test]
kernel_name: through_integer
arg_out: 0 buffer int[4] 1 2 3 0
!*/

kernel void chosen(global int *even, global int *odd) {
  size_t i = get_global_id(0);
  global int *p = i & 1 ? even : odd;
  p[i] = -p[i];
}

kernel void swapped(global int *from, global int *to, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    to[get_global_id(0)] = 2 * from[get_global_id(0)];
    global int *other = from;
    from = to;
    to = other;
  }
}

kernel void optional(global int *out, global const int *in) {
  out[get_global_id(0)] = in ? in[get_global_id(0)] : -1;
}

// More buffers than an R600 chip has slots.
typedef global int *Buffer;
kernel void many(Buffer out, Buffer a, Buffer b, Buffer c, Buffer d, Buffer e, Buffer f, Buffer g,
                 Buffer h, Buffer i, Buffer j, Buffer k, Buffer l, Buffer m) {
  Buffer all[] = {a, b, c, d, e, f, g, h, i, j, k, l, m};
  Buffer p = all[4 * get_global_id(0)];
  out[get_global_id(0)] = *p;
  *p = 0;
}

constant short primes[] = {2, 3, 5, 7}, negatives[] = {-2, -3, -5, -7};

kernel void tables(global int *out, constant short *given) {
  size_t i = get_global_id(0);
  constant short *p = i == 1 ? negatives : i == 2 ? given : primes;
  out[i] = p[i];
}

kernel void private_choice(global int *out, global const int *in) {
  size_t i = get_global_id(0);
  int a[2] = {1, 0}, b[2] = {0, 2};
  int *p = i & 1 ? b : a;
  p[i / 2] += in[i];
  out[i] = 1000 * a[0] + 100 * a[1] + 10 * b[0] + b[1];
}

kernel void through_integer(global int *out) {
  size_t i = get_global_id(0);
  global int *p = (global int *)((uintptr_t)out + 4 * ((i + 3) % 4));
  *p = i;
}
