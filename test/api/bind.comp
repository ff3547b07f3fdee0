#version 450
// RUN: glslang -V --quiet %s -o %t.spv
// RUN: %{root}/test/api/bind %t.spv | FileCheck %s

// CHECK: maps srv 0, space 0
// CHECK-NEXT: maps sampler 0, space 0
// CHECK-NEXT: source srv 4, space 0
// CHECK-NEXT: target uav 2, space 7

layout(set = 3, binding = 9) uniform sampler2D maps[4];
layout(set = 1, binding = 5) readonly buffer Source { vec2 uv; } source;
layout(set = 7, binding = 2) buffer Target { vec4 color; } target;

void main() { target.color = textureLod(maps[gl_WorkGroupID.x], source.uv, 0); }
