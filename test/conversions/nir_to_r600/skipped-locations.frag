// Fragment outputs with skipped locations: each gap gets an export with every channel masked.
// RUN: glslang -V --quiet %s -o %t.spv
// RUN: tepui-run --strict --compare nir,r600 %t.spv
// RUN: tepui-translate --import-spirv %t.spv | tepui-opt --nir-to-r600-pipeline | FileCheck %s
// CHECK: colorMask = 12528
// CHECK: r600.export(_, _, _, _){{$}}
// CHECK: r600.export(%{{.*}}) base 1
// CHECK: r600.export(_, _, _, _) base 2
// CHECK: r600.export(%{{.*}}, _, _) base 3
#version 450
layout(location = 0) in vec4 given;
layout(location = 3) out vec2 last;
layout(location = 1) out vec4 first;
void main() {
  last = given.wx * 3;
  first = given + 2;
}
