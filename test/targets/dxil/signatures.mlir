// RUN: tepui-translate --export-dxil %s -o %t.dxil
// RUN: obj2yaml %t.dxil | FileCheck %s

// Each validator version has its own layout of the signatures and of the pipeline state.
// RUN: sed 's/name = main/&, validator = "1.4"/' %s | tepui-translate --export-dxil -o %t.4.dxil
// RUN: sed 's/name = main/&, validator = "1.5"/' %s | tepui-translate --export-dxil -o %t.5.dxil
// RUN: sed 's/name = main/&, validator = "1.6"/' %s | tepui-translate --export-dxil -o %t.6.dxil
// RUN: sed 's/name = main/&, validator = "1.7"/' %s | tepui-translate --export-dxil -o %t.7.dxil
// RUN: %validate %t.dxil %t.4.dxil %t.5.dxil %t.6.dxil %t.7.dxil

// CHECK: Name: ISG1
// CHECK: Name: TEXCOORD
// CHECK-NEXT: Index: 4
// CHECK: Register: 0
// CHECK-NEXT: Mask: 3
// CHECK-NEXT: ExclusiveMask: 3
// CHECK: Name: OSG1
// CHECK: Name: SV_ClipDistance
// CHECK: Register: 28

// Output scalar 4 (bit 0x10) depends on input scalar 0, output 5 (0x20) on input 1 through a
// branch and on the view id through a phi, and the clip distance on what decides the branch.
// CHECK: Name: PSV0
// CHECK: UsesViewID: 1
// CHECK: OutputVectorMasks:
// CHECK-NEXT: - [ 0x20, 0x0, 0x0, 0x0 ]
// CHECK: InputOutputMap:
// CHECK-NEXT: - [ 0x10, 0x0, 0x0, 0x0, 0x20, 0x0, 0x0, 0x10000,

dxil.shader <name = main, stage = vertex, model = "6.1"> {
  dxil.element <name = TEXCOORD, index = 4, columns = 2>
  dxil.element <name = TEXCOORD, index = 5, row = 1, rows = 2>
  dxil.element <signature = output, name = TEXCOORD, row = 1, columns = 2>
  dxil.element <signature = output, semantic = SV_ClipDistance, row = 28>
  dxil.function {
    %zero = dxil.constant 0.0 : f32
    %x = dxil.call LoadInput.f32(0, 0, 0, undef)
    %y = dxil.call LoadInput.f32(0, 0, 1, undef)
    dxil.call StoreOutput.f32(0, 0, 0, %x)
    %negative = dxil.compare folt %y, %zero : f32
    dxil.br %negative : i1, ^view, ^end(%zero : f32)
  ^view:
    %view = dxil.call ViewID()
    %indexed = dxil.call LoadInput.f32(1, %view, 0, undef)
    dxil.br ^end(%indexed : f32)
  ^end(%merged: f32):
    dxil.call StoreOutput.f32(0, 0, 1, %merged)
    dxil.call StoreOutput.f32(1, 0, 0, %zero)
    dxil.return
  }
}
