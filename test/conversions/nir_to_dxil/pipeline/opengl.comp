#version 450
// RUN: glslang -G --quiet %s -o %t.spv
// RUN: %dxil-ir %t.spv | FileCheck %s
// RUN: tepuic %t.spv -o - | %validate -

// OpenGL numbers each kind of binding apart, and an array takes consecutive bindings.
// CHECK: dxil.resource <name = maps, kind = Texture2D, register = 1, count = 2
layout(binding = 1) uniform sampler2D maps[2];
// CHECK: dxil.resource <name = image, class = uav, kind = Texture2D, space = 1, register = 1
layout(binding = 1, r32f) uniform image2D image;
// CHECK: dxil.resource <{{.*}}class = uav, space = 2, register = 1
layout(binding = 1) buffer Data { uint data; };
// CHECK: dxil.resource <name = counter, class = uav, space = 3
layout(binding = 0, offset = 8) uniform atomic_uint counter;
// CHECK: dxil.resource <name = "push constants", class = cbv, kind = CBuffer, space = 30, size = 64
layout(location = 3) uniform vec2 uv;
layout(location = 4) uniform float scales[3];

void main() {
  // CHECK: AtomicBinOp.i32(%{{.*}}, 0, %{{.*}}, undef
  data = atomicCounterIncrement(counter);
  imageStore(image, ivec2(0), texture(maps[1], uv) * scales[data]);
}
