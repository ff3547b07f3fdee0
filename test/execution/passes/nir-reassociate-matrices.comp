// RUN: glslang -V --quiet %s -o %t.spv
// RUN: tepui-translate --import-spirv %t.spv \
// RUN:   | tepui-opt --nir-vars-to-ssa --nir-reassociate-matrices --nir-optimize | FileCheck %s
// RUN: tepui-run %t.spv --compare nir,nir --passes 'nir.shader(nir-vars-to-ssa,nir-reassociate-matrices)' --strict
// RUN: tepui-run %t.spv --compare nir,dxil --strict
#version 450
layout(binding = 0) buffer Data { mat2 a, b, c; vec2 u, v, w; };
void main() {
  // CHECK-COUNT-3: nir.fmad %
  // CHECK-NOT: nir.fmad %
  // CHECK: nir.store
  u = a * b * c * u;
  // CHECK-NOT: nir.fmul %
  // CHECK-COUNT-4: nir.fdot
  // CHECK: nir.store
  v = v * (a * b);
  // CHECK-COUNT-6: nir.fmul exact
  precise vec2 kept = (a + a) * b * w;
  w = kept;
}
