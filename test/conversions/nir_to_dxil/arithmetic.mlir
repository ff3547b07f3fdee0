// RUN: tepui-opt --convert-nir-to-dxil %s | FileCheck %s
// RUN: tepui-opt --convert-nir-to-dxil %s | tepui-translate --export-dxil | %validate -

!float = !nir.ptr<f32, output>
!int = !nir.ptr<i32, output>

nir.shader fragment "main" {
  %zero = nir.const 0 : i32
  %f = nir.var location 0 : !float
  %n = nir.var location 1 : !int
  %i = nir.system_value sample_id : i32
  %coord = nir.system_value frag_coord : vector<4xf32>
  // CHECK: %[[X:.*]] = dxil.call LoadInput.f32(0, 0, 0, undef)
  // CHECK: %[[W:.*]] = dxil.call LoadInput.f32(0, 0, 3, undef)
  // CHECK: %[[INVERSE:.*]] = dxil.binary fdiv %{{.*}}, %[[W]]
  %x = nir.extract %coord[0] : vector<4xf32>
  %w = nir.extract %coord[3] : vector<4xf32>

  // CHECK-NEXT: %[[MAD:.*]] = dxil.call FMad.f32(%[[X]], %[[INVERSE]], %[[X]])
  %product = nir.fmul %x, %w : f32
  %mad = nir.fadd %x, %product : f32
  // Exact operations are not fused, and are marked.
  // CHECK-NEXT: dxil.binary fmul precise
  // CHECK-NEXT: dxil.binary fadd precise
  // CHECK-NEXT: dxil.call precise Sqrt.f32
  %square = nir.fmul exact %mad, %mad : f32
  %sum = nir.fadd exact %square, %x : f32
  %root = nir.fsqrt exact %sum : f32
  // CHECK-NEXT: dxil.call Dot2.f32
  %pair = nir.vec %root, %x : f32
  %dot = nir.fdot %pair, %pair : (vector<2xf32>, vector<2xf32>) -> f32
  nir.store_io %f[0 + %zero], %dot : !float, f32

  // CHECK: %[[COUNT:.*]] = dxil.binary and
  // CHECK-NEXT: dxil.binary shl %{{.*}}, %[[COUNT]]
  %shifted = nir.ishl %i, %i : i32
  // CHECK: FirstbitHi
  // CHECK: dxil.binary sub
  // CHECK: dxil.select
  %top = nir.ufind_msb %shifted : i32
  // CHECK: dxil.call MakeDouble
  // CHECK: dxil.call SplitDouble
  %words = nir.vec %top, %i : i32
  %double = nir.bitcast %words : (vector<2xi32>) -> f64
  %twice = nir.fadd %double, %double : f64
  %halves = nir.bitcast %twice : (f64) -> vector<2xi32>
  %high = nir.extract %halves[1] : vector<2xi32>
  // CHECK-NOT: udiv
  %quotient = nir.udiv %i, %zero : i32
  %result = nir.ixor %high, %quotient : i32
  nir.store_io %n[0 + %zero], %result : !int, i32
  nir.return
}
