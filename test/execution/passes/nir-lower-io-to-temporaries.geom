// Outputs are read back, indexed, and copied at each vertex. The clip and cull distances also pass
// through dxil-split-clip-cull and dxil-assign-signatures.
//
// RUN: glslang -V --quiet %s -o %t.spv
// RUN: tepui-run %t.spv --compare nir,nir \
// RUN:   --passes 'nir.shader(nir-lower-io-to-temporaries{indirect=output},nir-lower-io)' | FileCheck %s
// RUN: tepui-run %t.spv --compare nir,dxil | FileCheck %s
// CHECK: .spv pass

#version 450

layout(triangles, invocations = 2) in;
layout(line_strip, max_vertices = 6) out;
layout(location = 0) in vec4 weights[];
layout(location = 0) out vec2 values[3];
out float gl_ClipDistance[5];
out float gl_CullDistance[2];

void main() {
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j)
      values[j] = weights[j].xy;
    values[i] += values[gl_InvocationID].yx;
    for (int j = 0; j < 5; ++j)
      gl_ClipDistance[j] = weights[i][j & 3] + j;
    gl_CullDistance[gl_InvocationID] = weights[i].w;
    gl_CullDistance[1 - gl_InvocationID] = weights[i].z;
    gl_Position = gl_in[i].gl_Position;
    EmitVertex();
    if (i == 1 && weights[0].x > 0.5)
      return;
  }
}
