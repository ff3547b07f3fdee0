// RUN: glslang -V --quiet %s -o %t.spv
// RUN: rm -f %t.r600 && tepuic --target r600 --listing %t.spv | FileCheck %s
// RUN: not test -e %t.r600
// RUN: not tepuic --listing %t.spv 2>&1 | FileCheck %s --check-prefix=DXIL
// DXIL: --listing needs --target r600

// The barycentrics live until they are used, and the texel until it is.
// CHECK: ; {{.*}}.spv: main, fragment
// CHECK-NEXT: 0 ALU
// CHECK-NEXT: 0 ; 2 live
// CHECK-NEXT: x: INTERP_XY
// CHECK: SAMPLE
// CHECK: 1 ; 3 live
// CHECK-NEXT: {{[xyzw]}}: FLOOR
// CHECK: EXPORT_DONE
// CHECK-NEXT: ; groups 2, slots 7 of 10, fetches 1, dwords {{[0-9]+}}, GPRs 1, most live 3
#version 450
layout(binding = 0) uniform sampler2D image;
layout(location = 0) in vec2 place;
layout(location = 0) out vec3 color;
void main() { color = floor(texture(image, place).rgb); }
