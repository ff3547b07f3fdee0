// Every shape of image and kind of lookup, with explicit levels, agrees with a driver.
//
// RUN: glslang -V --target-env vulkan1.3 --quiet %s -o %t.spv
// RUN: tepui-run --strict --seeds 24 --compare nir,vulkan %t.spv
// RUN: tepui-run --strict --seeds 24 --compare nir,dxil %t.spv

#version 450

layout(local_size_x = 32) in;
layout(binding = 0) uniform sampler1D line;
layout(binding = 1) uniform sampler1DArray lines;
layout(binding = 2) uniform sampler2D plane;
layout(binding = 3) uniform sampler2DArray planes;
layout(binding = 4) uniform sampler3D volume;
layout(binding = 5) uniform samplerCube cube;
layout(binding = 6) uniform samplerCubeArray cubes;
layout(binding = 7) uniform sampler2DShadow shadow;
layout(binding = 8) uniform samplerCubeShadow cubeShadow;
layout(binding = 9) uniform isampler2D integers;
layout(binding = 10) uniform samplerBuffer texels;
layout(binding = 11) readonly buffer Places { vec4 places[32]; };
layout(binding = 12) buffer Results { vec4 results[32][18]; };

void main() {
  uint id = gl_LocalInvocationIndex, i = 0;
  vec4 p = places[id];
  vec3 direction = p.xyz - places[31 - id].zxy + 0.01;
  float lod = float(id % 8) * 0.375;
  results[id][i++] = textureLod(line, p.x, lod);
  results[id][i++] = textureLod(lines, p.xy * 2, lod);
  results[id][i++] = textureLod(plane, p.xy * 2 - 1, lod);
  results[id][i++] = textureLodOffset(planes, p.xyz, lod, ivec2(-3, 2));
  results[id][i++] = textureLod(volume, p.xyz, lod);
  results[id][i++] = textureLod(cube, direction, lod);
  results[id][i++] = textureLod(cubes, vec4(direction, p.w), lod);
  results[id][i++] = textureGrad(plane, p.xy, vec2(0.5, 0), vec2(0, 0.25));
  results[id][i++] = vec4(textureLod(shadow, p.xyz, lod));
  results[id][i++] = textureGather(plane, p.xy, 1);
  results[id][i++] = textureGatherOffset(planes, p.xyz, ivec2(id % 5, -1), 3);
  results[id][i++] = textureGather(cube, direction);
  results[id][i++] = textureGather(cubeShadow, direction, p.w);
  results[id][i++] = vec4(textureGather(integers, p.xy));
  results[id][i++] = texelFetch(volume, ivec3(id % 3, id % 2, id / 16), 0);
  results[id][i++] = texelFetch(texels, int(id) * 40);
  results[id][i++] = vec4(textureSize(cubes, 1), textureQueryLevels(volume));
  results[id][i++] = vec4(textureSize(lines, 0), textureSize(texels), 0);
}
