#version 450
// RUN: glslang -V --quiet %s -o %t.spv
// RUN: %{root}/test/api/specialize-many %t.spv | FileCheck %s

// CHECK: threads 8, constant 8, same
// CHECK-NEXT: module: error: the {{.*}} is specialized to -1
// CHECK-NEXT: threads 64, constant 64, same
// CHECK-NEXT: threads 8, constant 8, same

layout(local_size_x_id = 0) in;
layout(binding = 0) buffer Data { uint data[]; };
shared uint values[gl_WorkGroupSize.x];

void main() {
  values[gl_LocalInvocationIndex] = data[gl_LocalInvocationIndex];
  barrier();
  data[gl_LocalInvocationIndex] = values[gl_WorkGroupSize.x - 1 - gl_LocalInvocationIndex];
}
