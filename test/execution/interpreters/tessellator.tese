// Each domain is divided at the points where a driver divides it.
//
// DEFINE: %{domain} =
// DEFINE: %{compile} = glslang -V --quiet -DDOMAIN=%{domain} %s -o %t.spv
// DEFINE: %{compare} = tepui-run --strict %t.spv --compare
// DEFINE: %{check} = %{compile} && %{compare} nir,vulkan && %{compare} nir,dxil
//
// REDEFINE: %{domain} = triangles
// RUN: %{check}
// REDEFINE: %{domain} = quads
// RUN: %{check}
// REDEFINE: %{domain} = isolines
// RUN: %{check}

#version 450

layout(DOMAIN, equal_spacing) in;
layout(location = 0) in vec4 corners[];
layout(location = 0) out vec3 place;

void main() {
  place = gl_TessCoord;
  gl_Position = mix(corners[0], corners[1], gl_TessCoord.x);
}
