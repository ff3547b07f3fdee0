// RUN: tepui-opt %s --nir-split-unaligned | FileCheck %s --check-prefixes=CHECK,NATURAL
// RUN: tepui-opt %s --nir-split-unaligned=enough=4 | FileCheck %s --check-prefixes=CHECK,WORDS

nir.shader kernel "main" {
  // The base lowers the alignment.
  // CHECK-LABEL: @load
  // CHECK-NEXT: %[[LOW:.*]] = nir.load_mem shared [6 + {{.*}} volatile : i16
  // CHECK-NEXT: %[[HIGH:.*]] = nir.load_mem shared [8 + {{.*}} volatile : i16
  // CHECK-NEXT: %[[BOTH:.*]] = nir.vec %[[LOW]], %[[HIGH]]
  // CHECK-NEXT: nir.bitcast %[[BOTH]] : (vector<2xi16>) -> f32
  nir.func @load(%at: i32) -> f32 {
    %r = nir.load_mem shared [6 + %at : i32] align 16 volatile : f32
    nir.return %r : f32
  }

  // CHECK-LABEL: @store
  // CHECK: nir.store_mem shared [0 + {{.*}} : i8
  // CHECK: nir.store_mem shared [1 + {{.*}} : i8
  // CHECK: nir.store_mem shared [2 + {{.*}} : i8
  // CHECK: nir.store_mem shared [3 + {{.*}} : i8
  // CHECK: nir.store_mem shared [4 + {{.*}} : vector<2xi16>
  nir.func @store(%at: i32, %even: i32, %x: vector<2xi16>) {
    nir.store_mem shared [0 + %at : i32] align 1, %x : vector<2xi16>
    nir.store_mem shared [4 + %even : i32] align 2, %x : vector<2xi16>
    nir.return
  }

  // CHECK-LABEL: @wide
  // NATURAL-COUNT-2: nir.load_mem {{.*}} align 4 : i32
  // WORDS: nir.load_mem {{.*}} align 4 : f64
  nir.func @wide(%at: i32) -> f64 {
    %r = nir.load_mem shared [0 + %at : i32] align 4 : f64
    nir.return %r : f64
  }
  nir.return
}
