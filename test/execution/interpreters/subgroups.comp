// Lanes that leave a loop at different times are not together until it ends.
//
// RUN: glslang -V --target-env vulkan1.3 --quiet %s -o %t.spv
// RUN: tepui-run --strict --compare nir,vulkan %t.spv
// RUN: tepui-run --strict --compare nir,dxil --subgroup-size 4 %t.spv
// RUN: tepui-run --strict --compare nir,dxil --subgroup-size 32 %t.spv
// RUN: tepui-run --strict --compare nir,dxil --subgroup-size 64 %t.spv

#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Keys { uint keys[64]; };
layout(binding = 1) buffer Results { uvec4 results[128][3]; };

void main() {
  uint id = gl_GlobalInvocationID.x, key = keys[gl_LocalInvocationIndex];
  while (true) {
    if (subgroupBroadcastFirst(key) == key) {
      results[id][0] = uvec4(subgroupAdd(1), subgroupExclusiveAdd(id), subgroupElect(), 0);
      break;
    }
  }
  for (uint i = 0; i < 3; ++i) {
    if (key % 3 == i)
      continue;
    results[id][1][i] = subgroupBallotBitCount(subgroupBallot(true));
  }
  results[id][2] = uvec4(subgroupShuffleXor(key, 3), subgroupInclusiveMax(key),
                         subgroupAllEqual(key / 9), gl_SubgroupID);
}
