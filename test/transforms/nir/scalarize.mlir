// RUN: tepui-opt %s --nir-scalarize | FileCheck %s
// RUN: tepui-opt %s --nir-scalarize=keep=fmul | FileCheck %s --check-prefix=KEEP

nir.shader fragment "main" {
  // CHECK-LABEL: @arithmetic
  // CHECK-SAME: (%[[V:.*]]: vector<2xf32>, %[[S:.*]]: f32)
  // CHECK: %[[X:.*]] = nir.extract %[[V]][0]
  // CHECK: %[[A:.*]] = nir.fmul exact %[[X]], %[[S]] : f32
  // CHECK: %[[Y:.*]] = nir.extract %[[V]][1]
  // CHECK: %[[B:.*]] = nir.fmul exact %[[Y]], %[[S]] : f32
  // CHECK: %[[AB:.*]] = nir.vec %[[A]], %[[B]]
  // CHECK: nir.fdot %[[AB]], %[[V]]
  // KEEP: nir.fmul exact {{.*}} -> vector<2xf32>
  nir.func @arithmetic(%v: vector<2xf32>, %s: f32) -> f32 {
    %scaled = nir.fmul exact %v, %s : (vector<2xf32>, f32) -> vector<2xf32>
    %r = nir.fdot %scaled, %v : (vector<2xf32>, vector<2xf32>) -> f32
    nir.return %r : f32
  }

  // CHECK-LABEL: @casts
  // CHECK-COUNT-2: nir.bitcast %{{.*}} : (f32) -> i32
  // CHECK: nir.bitcast %{{.*}} : (vector<2xi32>) -> f64
  nir.func @casts(%v: vector<2xf32>) -> f64 {
    %words = nir.bitcast %v : (vector<2xf32>) -> vector<2xi32>
    %r = nir.bitcast %words : (vector<2xi32>) -> f64
    nir.return %r : f64
  }

  // CHECK-LABEL: @lanes
  // CHECK-COUNT-2: nir.derivative x %{{.*}} : f32
  // CHECK-COUNT-2: nir.scan inclusive fadd %{{.*}} : f32
  // CHECK-COUNT-2: nir.subgroup shuffle({{.*}}) : (f32, i32) -> f32
  // CHECK: %[[A:.*]] = nir.subgroup all_equal(%{{.*}}) : (f32) -> i1
  // CHECK: %[[B:.*]] = nir.subgroup all_equal(%{{.*}}) : (f32) -> i1
  // CHECK: nir.iand %[[A]], %[[B]]
  nir.func @lanes(%v: vector<2xf32>, %lane: i32) -> i1 {
    %slope = nir.derivative x %v : vector<2xf32>
    %sum = nir.scan inclusive fadd %slope : vector<2xf32>
    %other = nir.subgroup shuffle(%sum, %lane) : (vector<2xf32>, i32) -> vector<2xf32>
    %r = nir.subgroup all_equal(%other) : (vector<2xf32>) -> i1
    nir.return %r : i1
  }

  // Only the component that is used is carried.
  // CHECK-LABEL: @merges
  // CHECK: nir.loop (%{{[a-z0-9]+}}: f32 = %{{[0-9]+}}) -> f32 {
  // CHECK-NOT: vector
  // CHECK: nir.return
  nir.func @merges(%v: vector<2xf32>, %c: i1) -> f32 {
    %last = nir.loop (%x: vector<2xf32> = %v) -> vector<2xf32> {
      nir.if %c {
        nir.break 1, %x : vector<2xf32>
      }
      nir.yield %x : vector<2xf32>
    } continue (%y: vector<2xf32>) {
      %z = nir.fsqrt %y : vector<2xf32>
      nir.yield %z : vector<2xf32>
    }
    %r = nir.extract %last[1] : vector<2xf32>
    nir.return %r : f32
  }
  nir.return
}
