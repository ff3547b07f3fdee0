// Stores convert to each kind of format as a driver does.
//
// RUN: glslang -V --target-env vulkan1.3 --quiet %s -o %t.spv
// RUN: tepui-run --strict --seeds 6 --compare nir,vulkan %t.spv
// RUN: tepui-run --strict --seeds 6 --compare nir,dxil %t.spv

#version 450

layout(local_size_x = 4, local_size_y = 2) in;
layout(binding = 0, rgba8) uniform image2D unorm;
layout(binding = 1, rg16_snorm) uniform image2D snorm;
layout(binding = 2, rgba16f) uniform image2DArray halves;
layout(binding = 3, r11f_g11f_b10f) uniform image3D small;
layout(binding = 4, rgb10_a2) uniform imageCube packed10;
layout(binding = 5, rgba8i) uniform iimageBuffer bytes;
layout(binding = 6, r32ui) uniform uimage1D counts;
layout(binding = 7) readonly buffer Values { vec4 values[8]; };

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID);
  int flat1 = at.y * 8 + at.x;
  vec4 value = values[gl_LocalInvocationIndex];
  imageStore(unorm, at, imageLoad(unorm, at).wzyx + value);
  imageStore(snorm, at, imageLoad(snorm, at).yxwz - value);
  imageStore(halves, ivec3(at, 1), imageLoad(halves, ivec3(at, 0)) * value);
  imageStore(small, ivec3(at, 1), imageLoad(small, ivec3(at, 0)) + value);
  imageStore(packed10, ivec3(at, 4), imageLoad(packed10, ivec3(at, 2)) * value);
  imageStore(bytes, flat1, -imageLoad(bytes, flat1).yzwx);
  imageAtomicAdd(counts, at.y, imageSize(halves).z + flat1);
}
