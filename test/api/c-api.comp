// RUN: glslang -V --quiet %s -o %t
// RUN: %{root}/test/api/c-api-tepui < %t | FileCheck %s --check-prefixes=CHECK,ALL
// RUN: %{root}/test/api/c-api-tepui-dxil < %t | FileCheck %s --check-prefixes=CHECK,SMALL

// CHECK:      option error [:0:0] there is no option called 'colour'
// CHECK-NEXT: option error [:0:0] --shader-model takes 6.0 to 6.8, not '5.1'
// CHECK-NEXT: option error [:0:0] --check takes no value
// CHECK-NEXT: option error [:0:0] {{.*}}Expected object key
// CHECK-NEXT: main has 1 resource, uav at 9; nothing at -1 -1 1
// CHECK-NEXT: root signature DXBC with 1 parameter
// CHECK-NEXT: option error [a.spv, a.spv:0:0] a pipeline has no room for a compute shader
// CHECK-NEXT: option error [:0:0] a handle is null, or none is given
// CHECK-NEXT: option error [:0:0] --bindings needs --target dxil
// CHECK-COUNT-4: thread: 50 match
// CHECK-NEXT: text error [text:0:0] not SPIR-V
// CHECK-NEXT: text error [text:0:0] there is no such format
// ALL-NEXT:   text gives ELF
// ALL-NEXT:   text error [text:2:3] custom op 'nonsense' is unknown
// SMALL-NEXT: text error [text:0:0] this build of Tepui reads only binary SPIR-V
// ALL-NEXT:   program error {{.*}}twice
// ALL-NEXT:   program has k, as DXBC
// SMALL:      program error [k.cl:0:0] this build of Tepui reads only binary SPIR-V

#version 450
layout(local_size_x_id = 0) in;
layout(binding = 2) buffer Data { uint data[]; };
void main() { data[gl_LocalInvocationIndex] = gl_WorkGroupSize.x; }
