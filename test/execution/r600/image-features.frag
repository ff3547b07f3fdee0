// Least levels of detail, sparse accesses, and arrays of descriptors without a size.
// RUN: glslang -V --quiet %s -o %t.spv
// RUN: tepui-run --strict --compare nir,r600 %t.spv
// RUN: tepui-run --strict --compare nir,nir --passes 'nir.shader(r600-lower-image-features)' %t.spv
//
// The 17 samplers that one leaves are enough for the most that an array gets.
// RUN: tepuic --target r600 %t.spv -o %t.r600
// RUN: tepui-translate --disassemble-r600 %t.r600 | FileCheck %s
// CHECK: "kind":"sampler","set":0,"binding":1,"count":16
#version 450
#extension GL_ARB_sparse_texture2 : require
#extension GL_ARB_sparse_texture_clamp : require
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) uniform sampler2DArray layers;
layout(binding = 1) uniform sampler2D many[];
layout(binding = 2, rgba32f) readonly uniform image2D image;
layout(location = 0) in vec3 place;
layout(location = 0) out vec4 colors[4];
void main() {
  colors[0] = textureClampARB(layers, place, place.z * 2);
  int code = sparseTextureClampARB(many[3], place.xy / 4, 1.25, colors[1], place.x);
  colors[2] = textureLod(many[nonuniformEXT(int(gl_FragCoord.x) * 2)], place.xy, 0);
  if (!sparseTexelsResidentARB(code) ||
      !sparseTexelsResidentARB(sparseImageLoadARB(image, ivec2(gl_FragCoord.xy), colors[3])))
    discard;
}
