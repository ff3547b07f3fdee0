// RUN: glslang -V --quiet %s -o %t.spv
// DEFINE: %{passes} =
// DEFINE: %{check} = tepui-run %t.spv --compare nir,nir --passes 'nir.shader(%{passes})' | FileCheck %s
//
// REDEFINE: %{passes} = nir-lower-io
// RUN: %{check}
// REDEFINE: %{passes} = nir-assign-locations,nir-lower-io{split-64 per-sample}
// RUN: %{check}
// REDEFINE: %{passes} = nir-lower-io-to-temporaries{all-outputs indirect=input},nir-lower-io
// RUN: %{check}
// RUN: tepui-run %t.spv --compare nir,dxil | FileCheck %s
// CHECK: .spv pass

#version 450

struct Pair {
  vec2 low;
  mat2x3 high;
};

layout(location = 0) in vec3 smoothed[3];
layout(location = 3) noperspective in vec2 linear;
layout(location = 3, component = 2) noperspective in float beside;
layout(location = 4) flat in uvec2 index;
layout(location = 5) flat in dvec3 wide;
layout(location = 7) centroid in Pair pair;
layout(location = 10) in vec2 moved;
in float gl_ClipDistance[6];
layout(location = 0) out vec4 colors[3];
layout(location = 3) out vec4 place;

void main() {
  colors[0] = vec4(smoothed[index.x % 3], gl_ClipDistance[index.y % 6]);
  colors[1] = vec4(linear, beside, float(wide.z - wide.x));
  colors[2] = vec4(pair.high[index.x & 1][index.y % 3], pair.low.y,
                   interpolateAtOffset(moved, vec2(0.25, -0.125)));
  colors[index.y % 3].y += colors[0].x;
  place = gl_FragCoord;
}
