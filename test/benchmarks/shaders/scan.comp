#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint total, items[]; };
shared uint sums[64];

void main() {
  uint lane = gl_LocalInvocationIndex, index = gl_GlobalInvocationID.x;
  uint sum = index < items.length() ? items[index] : 0;
  for (uint step = 1; step < 64; step *= 2) {
    sums[lane] = sum;
    barrier();
    if (lane >= step)
      sum += sums[lane - step];
    barrier();
  }
  if (index < items.length())
    items[index] = sum;
  if (lane == 63)
    atomicAdd(total, sum);
}
