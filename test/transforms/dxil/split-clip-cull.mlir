// RUN: tepui-opt --dxil-split-clip-cull %s | FileCheck %s

// Clip distances fill rows 28 and 29 from the start, and cull distances from the end.
// CHECK: dxil.element <signature = output, semantic = SV_ClipDistance, row = 28, columns = 4>
// CHECK-NEXT: dxil.element <signature = output, semantic = SV_ClipDistance, index = 1, row = 29>
// CHECK-NEXT: dxil.element <signature = output, semantic = SV_CullDistance, row = 29, column = 1, columns = 3>
nir.shader vertex "main" {
  %clip = nir.var builtin clip_distance flags(compact) : !nir.ptr<!nir.array<5 x f32>, output>
  %cull = nir.var builtin cull_distance flags(compact) : !nir.ptr<!nir.array<3 x f32>, output>
  nir.return
}
