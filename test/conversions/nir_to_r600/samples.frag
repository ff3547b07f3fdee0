// Samples are found through the image's map, and one beyond the map does not wrap around.
// RUN: glslang -V --quiet %s -o %t.spv
// RUN: tepui-run --strict --compare nir,r600 %t.spv
#version 450
layout(binding = 0) uniform sampler2DMS image;
layout(location = 0) out vec4 color;
void main() {
  ivec2 texel = ivec2(gl_FragCoord.xy) & 1;
  color = texelFetch(image, texel, texel.x) + texelFetch(image, texel, 8 + texel.y);
}
