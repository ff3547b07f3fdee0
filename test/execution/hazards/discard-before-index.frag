// An index into descriptors need only be the same in the invocations that have not been discarded.
// RUN: glslang -V --quiet %s -o %t.spv
// RUN: tepui-run --strict --compare nir,dxil %t.spv
// RUN: tepui-run --strict --compare nir,r600 %t.spv
// RUN: %dxil-ir %t.spv | FileCheck %s
// CHECK: Discard
// CHECK: dxil.return
// CHECK: dxil.handle

#version 450
layout(binding = 0) uniform Material { vec4 tint; } materials[2];
layout(location = 0) out vec4 color;
void main() {
  int which = int(gl_FragCoord.x) % 2;
  if (which == 0)
    discard;
  color = materials[which].tint;
}
