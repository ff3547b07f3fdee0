// A mistake in any of five lowerings is caught, and --each-pass names the pass.
//
// DEFINE: %{tex} = nir-lower-tex
// DEFINE: %{io} = nir-lower-io
// DEFINE: %{explicit} = nir-lower-explicit-io
// DEFINE: %{scalarize} = nir-scalarize
// DEFINE: %{alu} = nir-lower-alu
// DEFINE: %{passes} = nir-vars-to-ssa,%{tex},%{io},%{explicit},%{scalarize},%{alu},nir-optimize
// DEFINE: %{run} = %{root}/test/execution/faults/faulty-run
// DEFINE: %{compare} = %{run} %t.spv --compare nir,nir --each-pass --passes 'nir.shader(%{passes})'
//
// RUN: glslang -V --quiet %s -o %t.spv
// RUN: %{compare} | FileCheck %s --check-prefix=SOUND
// SOUND: pass {{.*}} values agree
//
// Each fault comes before those already planted, and so is the first.
//
// REDEFINE: %{alu} = faulty-nir-lower-alu
// RUN: not %{compare} | FileCheck %s -DPASS=%{alu}
// REDEFINE: %{scalarize} = faulty-nir-scalarize
// RUN: not %{compare} | FileCheck %s -DPASS=%{scalarize}
// REDEFINE: %{explicit} = faulty-nir-lower-explicit-io
// RUN: not %{compare} | FileCheck %s -DPASS=%{explicit}
// REDEFINE: %{io} = faulty-nir-lower-io
// RUN: not %{compare} | FileCheck %s -DPASS=%{io}
// REDEFINE: %{tex} = faulty-nir-lower-tex
// RUN: not %{compare} | FileCheck %s -DPASS=%{tex}
// CHECK: fail seed {{.*}}; first changed by [[PASS]]{{$}}

#version 450

layout(location = 0) in vec3 coordinates;
layout(location = 1) in vec2 low;
layout(location = 1, component = 2) in vec2 high;
layout(location = 2) flat in uint index;
layout(binding = 0) uniform sampler2D map;
layout(binding = 1) uniform Block { float weights[4]; };
layout(location = 0) out vec4 texel;
layout(location = 1) out vec4 numbers;

void main() {
  texel = textureProj(map, coordinates);
  numbers = vec4(max(low, high), mod(low.x - high.y, 0.75), weights[index & 3]);
}
