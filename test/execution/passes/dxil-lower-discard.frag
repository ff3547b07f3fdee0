// An invocation that is terminated must not go on into a loop that never ends for it, and one that
// is demoted must still serve its neighbours' derivatives.
//
// RUN: glslang -V --quiet %s -o %t.spv
// RUN: tepui-run %t.spv --compare nir,nir --passes 'nir.shader(dxil-lower-discard)' | FileCheck %s
// RUN: tepui-run %t.spv --compare nir,dxil | FileCheck %s
// CHECK: .spv pass

#version 450
#extension GL_EXT_demote_to_helper_invocation : require

layout(location = 0) in vec2 place;
layout(location = 0) out vec4 color;
layout(binding = 0) buffer Counter { uint survivors; };

void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  if (pixel.y % 3 == 1)
    demote;
  color = vec4(dFdxFine(place * place), dFdyFine(place * place));
  int step = pixel.x % 3;
  if (step == 0)
    discard;
  for (int i = 0; i < 6; i += step)
    color.x += 1;
  atomicAdd(survivors, 1);
}
