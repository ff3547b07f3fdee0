// RUN: tepui-opt %s --nir-lower-tex | FileCheck %s

!plain = !nir.image<d2, f32>
!layers = !nir.image<d1, f32, arrayed>
!rect = !nir.ptr<!nir.sampled_image<!nir.image<rect, f32>>, handle>
!uv = vector<2xf32>
!texel = vector<4xf32>

nir.shader fragment "main" {
  // CHECK: %[[VAR:.*]] = nir.var : !nir.ptr<!nir.sampled_image<!nir.image<d2, f32>>, handle>
  %rect = nir.var : !rect

  // CHECK-LABEL: @projector
  // CHECK-COUNT-2: nir.fdiv
  // CHECK: %[[DEPTH:.*]] = nir.fdiv
  // CHECK-NEXT: nir.tex sample {{.*}} : vector<2xf32>) comparator %[[DEPTH]] :
  nir.func @projector(%t: !plain, %s: !nir.sampler, %uv: !uv, %q: f32, %depth: f32) -> f32 {
    %r = nir.tex sample %t sampler %s coord(%uv : !uv) projector %q comparator %depth : !plain -> f32
    nir.return %r : f32
  }

  // The layer takes no offset.
  // CHECK-LABEL: @fetch
  // CHECK: %[[X:.*]] = nir.iadd
  // CHECK: %[[LAYER:.*]] = nir.extract %{{.*}}[1]
  // CHECK: %[[COORD:.*]] = nir.vec %[[X]], %[[LAYER]]
  // CHECK: nir.tex fetch %{{.*}} coord(%[[COORD]] : vector<2xi32>) :
  nir.func @fetch(%t: !layers, %at: vector<2xi32>, %by: i32) -> !texel {
    %r = nir.tex fetch %t coord(%at : vector<2xi32>) offset(%by : i32) : !layers -> !texel
    nir.return %r : !texel
  }

  // CHECK-LABEL: @gather
  // CHECK: %[[A:.*]], %[[FIRST:.*]] = nir.tex gather {{.*}} offset(%{{.*}}) component 1
  // CHECK: %[[TEXEL:.*]] = nir.extract %[[A]][3]
  // CHECK: %{{.*}}, %[[SECOND:.*]] = nir.tex gather
  // CHECK: %[[RESIDENT:.*]] = nir.is_resident %[[SECOND]]
  // CHECK: nir.select %[[RESIDENT]], %[[FIRST]], %[[SECOND]]
  // CHECK-COUNT-2: nir.tex gather
  // CHECK: nir.vec %[[TEXEL]],
  nir.func @gather(%t: !plain, %s: !nir.sampler, %uv: !uv, %by: vector<8xi32>) -> (!texel, i32) {
    %r:2 = nir.tex gather %t sampler %s coord(%uv : !uv) offsets(%by : vector<8xi32>) component 1
        : !plain -> !texel, i32
    nir.return %r#0, %r#1 : !texel, i32
  }

  // CHECK-LABEL: @rectangle
  // CHECK: %[[IMAGE:.*]] = nir.load %[[VAR]] {{.*}} -> !nir.image<d2, f32>
  // CHECK: nir.tex size %[[IMAGE]]
  // CHECK-COUNT-4: nir.fdiv
  // CHECK: nir.tex sample %[[IMAGE]]
  nir.func @rectangle(%xy: !uv, %dx: !uv, %dy: !uv) -> !texel {
    %t = nir.load %rect : !rect -> !nir.image<rect, f32>
    %s = nir.load %rect : !rect -> !nir.sampler
    %r = nir.tex sample %t sampler %s coord(%xy : !uv) ddx(%dx : !uv) ddy(%dy : !uv)
        : !nir.image<rect, f32> -> !texel
    nir.return %r : !texel
  }
  nir.return
}

// CHECK-LABEL: "no derivatives"
// CHECK: %[[ZERO:.*]] = nir.const 0.0
// CHECK: %[[LOD:.*]] = nir.fmax %[[ZERO]], %{{.*}}
// CHECK: nir.tex sample {{.*}} lod(%[[LOD]] : f32) :
// CHECK: nir.vec %[[ZERO]], %[[ZERO]]
nir.shader vertex "no derivatives" {
  nir.func @f(%t: !plain, %s: !nir.sampler, %uv: !uv, %least: f32) -> (!texel, !uv) {
    %r = nir.tex sample %t sampler %s coord(%uv : !uv) min_lod %least : !plain -> !texel
    %levels = nir.tex query_lod %t sampler %s coord(%uv : !uv) : !plain -> !uv
    nir.return %r, %levels : !texel, !uv
  }
  nir.return
}

// CHECK-LABEL: "quads"
// CHECK-NOT: lod
nir.shader compute "quads" flags(derivative_quads) {
  nir.func @f(%t: !plain, %s: !nir.sampler, %uv: !uv) -> !texel {
    %r = nir.tex sample %t sampler %s coord(%uv : !uv) : !plain -> !texel
    nir.return %r : !texel
  }
  nir.return
}
