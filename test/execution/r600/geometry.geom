// Vertices and elements are chosen at run time, and lanes emit different numbers of vertices.
// RUN: glslang -V --quiet %s -o %t.spv
// RUN: sh -ec 'for chip in r600 rv770 cypress cayman; do \
// RUN:   tepui-run --strict --compare nir,r600 --chip $chip %t.spv; done'
// RUN: tepui-run --strict --compare nir,r600 --link %t.spv
//
// RUN: tepuic --target r600 --chip r600 %t.spv -o %t.r600
// RUN: tepui-translate --disassemble-r600 %t.r600 | FileCheck %s --check-prefix=FIRST
// FIRST-NOT: EMIT_VERTEX
// FIRST:     CUT_VERTEX
// FIRST:     EMIT_VERTEX
//
// RUN: tepui-translate --import-spirv %t.spv | tepui-opt --nir-to-r600-pipeline \
// RUN:   | tepui-translate --export-r600 -o %t.passes
// RUN: tepuic --target r600 %t.spv -o %t.r600 && cmp %t.r600 %t.passes
#version 450
layout(lines_adjacency) in;
layout(triangle_strip, max_vertices = 8) out;
layout(location = 0) in vec2 weights[][3];
layout(location = 0, component = 2) in float extra[];
layout(location = 4) in uint counts[];
layout(location = 0) out vec2 values[2];
out float gl_ClipDistance[3];
out float gl_CullDistance[2];

void main() {
  for (uint i = 0; i < 3 + (counts[0] + gl_PrimitiveIDIn) % 5; ++i) {
    values[i & 1] = weights[counts[1] % 4][i % 3];
    values[~i & 1] = vec2(extra[i & 3], 1);
    gl_ClipDistance = float[](extra[0], 2, extra[3]);
    gl_CullDistance = float[](extra[1], i);
    gl_Position = gl_in[i & 3].gl_Position;
    gl_Layer = int(i);
    EmitVertex();
    if (i == 3)
      EndPrimitive();
  }
}
