// Each invocation reads what others wrote before a barrier, twice over.
//
// RUN: glslang -V --quiet %s -o %t.spv
// RUN: tepui-run %t.spv --compare nir,nir --passes 'nir.shader(dxil-split-hull)' | FileCheck %s
// RUN: tepui-run %t.spv --compare nir,dxil | FileCheck %s
// CHECK: .spv pass

#version 450

layout(vertices = 4) out;
layout(location = 0) in vec4 points[];
layout(location = 0) out vec4 first[];
layout(location = 1) out vec4 second[];
layout(location = 2) patch out float sums[4];

void main() {
  float kept = points[0][gl_InvocationID];
  first[gl_InvocationID] = points[gl_InvocationID % 3];
  barrier();
  second[gl_InvocationID] = first[(gl_InvocationID + 1) % 4] * kept;
  barrier();
  sums[gl_InvocationID] = second[3 - gl_InvocationID].x + kept;
  gl_TessLevelOuter[gl_InvocationID] = 1 + gl_InvocationID;
  if (gl_InvocationID < 2)
    gl_TessLevelInner[gl_InvocationID] = 2;
}
