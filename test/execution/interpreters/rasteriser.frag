// Interpolation, derivatives and what else the rasteriser provides agree with a driver.
//
// RUN: glslang -V --target-env vulkan1.3 --quiet %s -o %t.spv
// RUN: tepui-run --strict --seeds 6 --compare nir,vulkan %t.spv
// RUN: tepui-run --strict --seeds 6 --compare nir,dxil %t.spv

#version 450
#extension GL_KHR_shader_subgroup_quad : require

layout(location = 0) in vec4 smoothed;
layout(location = 1) noperspective in vec2 linear;
layout(location = 2) flat in vec2 constant;
layout(location = 0) out vec4 results[5];

void main() {
  results[0] = smoothed;
  results[1] = vec4(linear, constant);
  results[2] = gl_FragCoord;
  results[3] = vec4(dFdxFine(smoothed.x), dFdyFine(smoothed.y), fwidthCoarse(linear));
  results[4] = vec4(subgroupQuadSwapDiagonal(linear), gl_FrontFacing, gl_PrimitiveID);
  gl_FragDepth = fract(linear.x);
}
