// The validator takes neither a table of halves as a data record, nor isSpecialFloat on a half.
//
// RUN: tepui-opt --nir-to-dxil-pipeline %s | tepui-translate --export-dxil -o %t.dxil
// RUN: %validate %t.dxil
// RUN: %disassemble %t.dxil | FileCheck %s --implicit-check-not=isSpecialFloat
// CHECK: constant [2 x half] [half 0xH3C00, half 0xH7E00]
// CHECK: fcmp uno half
// CHECK: fcmp oeq half %{{.*}}, 0xH7C00

nir.shader fragment "main" {
  %in = nir.var location 0 flags(flat) : !nir.ptr<i32, input>
  %out = nir.var location 0 : !nir.ptr<i32, output>
  %table = nir.var init [15360, 32256] : !nir.ptr<!nir.array<2 x f16>, private>
  %index = nir.load %in : !nir.ptr<i32, input>
  %p = nir.deref %table[%index] : (!nir.ptr<!nir.array<2 x f16>, private>, i32) -> !nir.ptr<f16, private>
  %x = nir.load %p : !nir.ptr<f16, private>
  %nan = nir.fisnan %x : (f16) -> i1
  %infinite = nir.fisinf %x : (f16) -> i1
  %special = nir.ior %nan, %infinite : i1
  %word = nir.u2u %special : (i1) -> i32
  nir.store %out, %word : !nir.ptr<i32, output>
  nir.return
}
