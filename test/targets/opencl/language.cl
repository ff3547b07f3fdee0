// Control flow that is not structured, and variables that C may take apart in any way.

// RUN: tepui-translate --opencl-to-spirv %s -o %t.spv && spirv-val %t.spv
// RUN: %check-kernel
/*!
[test]
kernel_name: irreducible
global_size: 4 0 0
arg_out: 0 buffer int[4] 12 2 1212 21212

[test]
kernel_name: cases
global_size: 5 0 0
arg_out: 0 buffer long[5] 7 3 2 4 4

[test]
kernel_name: walk
arg_in: 0 buffer int[4] 5 6 7 0
arg_out: 0 buffer int[4] 5 6 7 18

[test]
kernel_name: odd_pieces
arg_in: 0 buffer int[4] 1 2 3 4
arg_out: 0 buffer int[4] 0x04030201 2 0x00030200 4

[test]
kernel_name: fill
global_size: 2 0 0
arg_out: 0 buffer int[2] 12 5

[test]
kernel_name: by_value
arg_out: 0 buffer int[2] 25 13
arg_in: 1 int4 10 11 12 13

[test]
kernel_name: long_table
global_size: 3 0 0
arg_out: 0 buffer int[3] 1 2 3

[test]
kernel_name: addresses
global_size: 2 0 0
arg_out: 0 buffer int[2] 0x6107 0x6409
!*/

kernel void irreducible(global int *out) {
  int i = get_global_id(0), left = i, sum = 0;
  if (i & 1)
    goto second;
first:
  sum = sum * 10 + 1;
second:
  sum = sum * 10 + 2;
  if (left-- > 1)
    goto first;
  out[i] = sum;
}

kernel void cases(global long *out) {
  long result = 0;
  switch (get_global_id(0) << 32) {
  case 1l << 32:
    result += 1;
  case 2l << 32:
    result += 2;
    break;
  case 3l << 32:
  case 4l << 32:
    result = 4;
    break;
  default:
    result = 7;
  }
  out[get_global_id(0)] = result;
}

kernel void walk(global int *numbers) {
  int copy[4], *end = copy, sum = 0;
  global int *next = numbers;
  while (*next)
    *end++ = *next++;
  for (int *each = copy; each != end; ++each)
    sum += *each;
  *next = sum;
}

// Split, these would be an i24 and a vector of 32 bytes.
kernel void odd_pieces(global int *x) {
  union { long4 wide; uchar bytes[32]; } big = {(long4)(x[2] << 16 | x[1] << 8)};
  union { int word; struct { char first, rest[3]; } parts; } a, b;
  a.word = 0x04030200 | x[1];
  b.parts.first = x[0];
  __builtin_memcpy(b.parts.rest, a.parts.rest, 3);
  big.bytes[9] = 2;
  x[0] = b.word;
  x[2] = big.wide.y;
}

kernel void fill(global int *out) {
  int i = get_global_id(0), few[5] = {0}, many[1100] = {0};
  few[i] = 7;
  many[1099 - i] = 5;
  out[i] = few[0] + many[1099] + many[1098] + many[3];
}

typedef struct { int numbers[4]; } Four;
static int change(Four four, int i) { return four.numbers[i] += 12; }
kernel void by_value(global int *out, Four four) {
  int i = 3 + get_global_id(0);
  out[0] = change(four, i);
  out[1] = four.numbers[i];
}

constant uchar table[70000] = {[0] = 1, [34999] = 2, [69998] = 3, [69999] = 4};
kernel void long_table(global int *out) { out[get_global_id(0)] = table[get_global_id(0) * 34999]; }

constant int small[] = {5, 6, 7}, large[] = {8, 9};
constant struct { constant char *name; int skip; } entries[] = {{"ab", 0}, {"cd", 1}};
kernel void addresses(global int *out) {
  constant int *starts[] = {small + 2, large};
  int i = get_global_id(0);
  out[i] = entries[i].name[entries[i].skip] << 8 | starts[i][i];
}
