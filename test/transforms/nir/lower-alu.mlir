// test/execution/passes checks what every expansion computes; this checks its form.

// RUN: tepui-opt %s --nir-lower-alu=ops=fpow,flerp,ldexp,f2f,f2i,bitcast,pack_unorm_2x16,ubit_extract | FileCheck %s
// RUN: not tepui-opt %s --nir-lower-alu=ops=power 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: 'power' is not one of its cases

nir.shader fragment "main" {
  // CHECK-DAG: %[[EIGHT:.*]] = nir.const 8.0{{.*}} : f32
  // CHECK-DAG: %[[SIX:.*]] = nir.const 6.0{{.*}} : f32
  // CHECK-DAG: %[[BYTE:.*]] = nir.const 255 : i32
  %two = nir.const 2.0 : f32
  %eight = nir.const 8.0 : f32
  %huge = nir.const 1.0e30 : f32
  %3 = nir.const 3 : i32
  %8 = nir.const 8 : i32

  // CHECK-LABEL: @chosen
  // CHECK-SAME: (%[[X:.*]]: f32, %[[Y:.*]]: f32)
  // CHECK-NEXT: %[[LOG:.*]] = nir.flog2 exact %[[X]]
  // CHECK-NEXT: %[[PRODUCT:.*]] = nir.fmul exact %[[Y]], %[[LOG]]
  // CHECK-NEXT: nir.fexp2 exact %[[PRODUCT]]
  // CHECK-NEXT: nir.fmod
  nir.func @chosen(%x: f32, %y: f32) -> f32 {
    %power = nir.fpow exact %x, %y : f32
    %r = nir.fmod %power, %y : f32
    nir.return %r : f32
  }

  // 1e30 + (2 - 1e30) is not 2, so the second needs the longer formula.
  // CHECK-LABEL: @lerp
  // CHECK-NEXT: nir.fmul %{{.*}}, %[[SIX]]
  // CHECK-NEXT: nir.fadd
  // CHECK-NEXT: nir.fsub
  // CHECK-COUNT-2: nir.fmul
  nir.func @lerp(%t: f32) -> f32 {
    %near = nir.flerp %two, %eight, %t : f32
    %far = nir.flerp %huge, %two, %near : f32
    nir.return %far : f32
  }

  // CHECK-LABEL: @constants
  // CHECK-NEXT: nir.fmul %{{.*}}, %[[EIGHT]]
  // CHECK-NEXT: nir.ushr
  // CHECK-NEXT: nir.iand %{{.*}}, %[[BYTE]]
  // CHECK-NEXT: nir.return
  nir.func @constants(%x: f32, %i: i32) -> (f32, i32) {
    %scaled = nir.ldexp %x, %3 : (f32, i32) -> f32
    %field = nir.ubit_extract %i, %3, %8 : i32
    nir.return %scaled, %field : f32, i32
  }

  // CHECK-LABEL: @conversions
  // CHECK-NEXT: nir.f2i %
  // CHECK-NEXT: nir.fceil
  // CHECK-NEXT: nir.f2i %
  // CHECK-NOT: rtz
  // CHECK: nir.return
  nir.func @conversions(%x: f32) -> (i32, i16, f16) {
    %plain = nir.f2i %x : (f32) -> i32
    %up = nir.f2i rtp %x : (f32) -> i16
    %half = nir.f2f rtz %x : (f32) -> f16
    nir.return %plain, %up, %half : i32, i16, f16
  }

  // CHECK-LABEL: @casts
  // CHECK: nir.bitcast %{{.*}} : (f64) -> vector<2xi32>
  // CHECK-COUNT-4: nir.u2u %{{.*}} : (i32) -> i16
  // CHECK-COUNT-4: nir.bitcast %{{.*}} : (i16) -> f16
  nir.func @casts(%x: f64) -> vector<4xf16> {
    %r = nir.bitcast %x : (f64) -> vector<4xf16>
    nir.return %r : vector<4xf16>
  }

  // CHECK-LABEL: @packing
  // CHECK-COUNT-2: nir.fround
  // CHECK: nir.ishl
  // CHECK-NEXT: nir.ior
  nir.func @packing(%v: vector<2xf32>) -> i32 {
    %r = nir.pack_unorm_2x16 %v : (vector<2xf32>) -> i32
    nir.return %r : i32
  }
  nir.return
}
