// A position without w is not flipped.
// RUN: tepui-opt %s --dxil-simplify | FileCheck %s

// CHECK: nir.shader
// CHECK-NOT: fneg
nir.shader vertex "main" attributes {dxil.options = #dxil.options<flip_y = always, flip_z = runtime>} {
  %0 = nir.var builtin position : !nir.ptr<vector<2xf32>, output>
  %1 = nir.undef : vector<2xf32>
  nir.store %0, %1 : !nir.ptr<vector<2xf32>, output>
  nir.return
}
