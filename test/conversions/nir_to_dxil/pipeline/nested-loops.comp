// RUN: glslang -V --quiet %s -o %t.spv
// RUN: %dxil-ir %t.spv | FileCheck %s --implicit-check-not=alloca --implicit-check-not=br

// An index that two loops count together is a constant once both are unrolled. So the array takes
// no memory, and of the nine words only the two that are used are read.
// CHECK-COUNT-2: BufferLoad
// CHECK-NOT: BufferLoad
#version 450
layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) writeonly buffer Target { float target; };

void main() {
  float window[9];
  int n = 0;
  for (int y = 0; y < 3; ++y)
    for (int x = 0; x < 3; ++x)
      window[n++] = source[64 * y + x];
  target = window[8] - window[0];
}
