// An element that is chosen at run time is interpolated explicitly. Variables that share a location
// take one parameter, and one export. Under perspective, barycentrics are not linear on the screen.
// RUN: glslang -V --quiet %s -o %t.spv
// RUN: tepui-run --strict --compare nir,r600 %t.spv
// RUN: tepui-run --strict --compare nir,nir --passes 'nir.shader(r600-vectorize-io)' %t.spv
// RUN: tepuic --target r600 %t.spv -o %t.r600
// RUN: tepui-translate --disassemble-r600 %t.r600 | FileCheck %s
// CHECK:     "varyings":[{{({"semantic":[0-9]+(,"flat":true)?},?){5}]}}
// CHECK-NOT: EXPORT
// CHECK:     EXPORT_DONE
#version 450
layout(location = 0) noperspective in vec2 shades[3];
layout(location = 0, component = 2) noperspective in float extra;
layout(location = 3) flat in uint which;
layout(location = 0) out vec3 color;
layout(location = 0, component = 3) out float alpha;
layout(location = 4) in vec2 place;
void main() {
  color = vec3(interpolateAtOffset(shades[which % 3], vec2(0.25, -0.125)),
               interpolateAtCentroid(shades[(which + 1) % 3]).y);
  alpha = extra;
  color.xy += interpolateAtOffset(place, vec2(-0.5, 0.4375));
  for (int i = 0; i < int(gl_FragCoord.x) % 3; ++i)
    color.xy += interpolateAtOffset(place, vec2(0.25, -0.125) * i);
}
