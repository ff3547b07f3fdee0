#version 450
// RUN: glslang -V --quiet %s -o %t.spv
// RUN: %dxil-ir %t.spv | FileCheck %s
// RUN: tepuic %t.spv -o - | %validate -

layout(binding = 0) uniform Bones { mat4 bones[64]; };
layout(binding = 1) buffer Data { float x, y, z, w, sum; };

const float weights[] = {0.25, 0.5, 0.25};
// CHECK: dxil.array <memory = constant, type = f32, length = 3

void main() {
  uint i = gl_GlobalInvocationID.x;
  // The rows of a matrix share one index, which needs no shift.
  // CHECK: %[[FIRST:.*]] = dxil.binary {{mul|shl}}
  // CHECK-NOT: lshr
  // CHECK: CBufferLoadLegacy.f32(%{{.*}}, %[[FIRST]])
  // CHECK: dxil.binary add %[[FIRST]]
  vec4 first = bones[i][0], second = bones[i][1];
  // Neighbouring members are one load and one store.
  // CHECK: BufferLoad.f32(%{{.*}}, 0, undef)
  // CHECK-NOT: BufferLoad
  // CHECK: Dot4
  float total = dot(first + second, vec4(x, y, z, w));
  // CHECK: BufferStore.f32(%{{.*}}, 12, undef, {{.*}}, undef, undef, 3)
  // CHECK-NOT: BufferStore
  sum = total;
  w = weights[i];
}
