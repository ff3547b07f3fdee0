// vkd3d needs i1 in the type table for a comparison, though no record names it.
// RUN: glslang -V --quiet %s -o %t.spv && tepuic %t.spv -o %t.dxil
// RUN: llvm-objcopy --dump-section=DXIL=%t.bc %t.dxil /dev/null
// RUN: llvm-bcanalyzer --dump %t.bc | FileCheck %s
// CHECK: <INTEGER op0=1/>
#version 450
layout(location = 0) in float x;
layout(location = 0) out float y;
void main() { y = x < 2 ? x * x : 3; }
