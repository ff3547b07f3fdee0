// Early returns, a switch and branches that read inputs and uniforms become selects. The branch
// that samples stays, and so does the loop, whose `continue` needs no second one.
// RUN: glslang -V --quiet %s -o %t.spv
// RUN: tepui-run --strict --compare nir,r600 %t.spv
// RUN: tepuic --target r600 --listing %t.spv | FileCheck %s
// CHECK-NOT: LOOP
// CHECK: JUMP
// CHECK-NOT: JUMP
// CHECK: LOOP_START
// CHECK-NOT: LOOP_START
#version 450
layout(binding = 0) uniform U { vec4 u; };
layout(binding = 1) uniform sampler2D image;
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;

float classify(float x) {
  if (x < 0.1)
    return u.x;
  if (x < 0.5) {
    if (v.y < 0.3)
      return sqrt(abs(x));
  } else if (v.z > x) {
    return u.y * x;
  }
  return v.w;
}

void main() {
  color = vec4(classify(v.x), 0, 0, 0);
  switch (int(v.y * 4) & 3) {
  case 0:
  case 2: color.y = v.z * u.z; break;
  case 1: if (v.x > v.z) break; color.y = u.w; break;
  default: color.y = v.w;
  }
  if (v.w > v.x)
    color.zw = textureLod(image, v.xy, 0).xy;
  for (float t = fract(v.x); t < 3; t += 0.75) {
    if (t < v.y)
      continue;
    color.x += t;
    if (t > v.z) {
      color.y *= 2;
      continue;
    }
    color.w += textureLod(image, vec2(t), 0).x;
  }
}
