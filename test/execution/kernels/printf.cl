// RUN: %check-kernel
// RUN: tepui-run --on nir %s 2>&1 | FileCheck %s --strict-whitespace
// RUN: tepui-run --on dxil %s 2>&1 | FileCheck %s --strict-whitespace
// RUN: tepui-run --on r600 %s 2>&1 | FileCheck %s --strict-whitespace
/*!
[test]
kernel_name: formats
arg_in: 0 int -7
arg_in: 1 float 1.5

[test]
kernel_name: items
global_size: 2 0 0
local_size: 1 0 0

[test]
kernel_name: overflow
arg_out: 0 buffer int[2] 2032 -1
!*/

kernel void formats(int n, float x) {
  // CHECK: 100% [   -7] [fffffff9] [249] [-30064771072] A
  printf("100%% [%5d] [%x] [%hhu] [%ld] %c\n", n, n, (uchar)n, (long)n << 32, 'A');
  // CHECK-NEXT: 1.50 1.5e+00 [ab  ]
  printf("%.2f %.1e [%-4s]\n", x, x, "ab");
  // CHECK-NEXT: 1.5,3.0,4.5 -7,1 0xf9,0x2
  printf("%.1v3hlf %v2hd %#v2hhx\n", x * (float3)(1, 2, 3), (short2)(n, 1), (uchar2)(n, 2));
}

// CHECK-NEXT: 0 is even
// CHECK-NEXT: 1 is odd
kernel void items() {
  int i = get_global_id(0);
  printf("%d is %s\n", i, i & 1 ? "odd" : "even");
}

// A record takes 516 bytes, so 2,032 fit in 1 MiB.
kernel void overflow(global int *out) {
  ulong16 zeros = 0;
  int count = 0;
  while ((out[1] = printf("%.0v16lx%.0v16lx%.0v16lx%.0v16lx\r", zeros, zeros, zeros, zeros)) == 0)
    ++count;
  out[0] = count;
}
