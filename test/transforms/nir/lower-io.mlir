// RUN: tepui-opt %s --split-input-file --nir-lower-io | FileCheck %s
// RUN: tepui-opt %s --split-input-file --nir-lower-io='per-sample split-64' | FileCheck %s --check-prefix=OPTIONS

!colors = !nir.ptr<!nir.array<3 x !nir.struct<f32, vector<4xf32>>>, input>
// CHECK-LABEL: "interpolation"
// CHECK: %[[OFFSET:.*]] = nir.imul %[[I:.*]], %{{.*}} : i32
// CHECK-NEXT: nir.load_io centroid %{{.*}}[5 + %[[OFFSET]]] component 2
// CHECK: nir.load_io at_sample(%[[I]] : i32) %{{.*}}[5 + %[[OFFSET]]] component 2
// CHECK: nir.load_io direct %{{.*}} component 3
// OPTIONS-LABEL: "interpolation"
// OPTIONS: nir.load_io sample
// OPTIONS: nir.load_io direct
nir.shader fragment "interpolation" {
  %1 = nir.const 1 : i32
  %2 = nir.const 2 : i32
  %colors = nir.var location 0 driver_location 4 flags(centroid) : !colors
  %flat = nir.var location 6 component 3 flags(flat) : !nir.ptr<f32, input>
  %out = nir.var : !nir.ptr<vector<3xf32>, private>
  %i = nir.system_value sample_id : i32
  %p = nir.deref %colors[%i, %1, %2] : (!colors, i32, i32, i32) -> !nir.ptr<f32, input>
  %a = nir.load %p : !nir.ptr<f32, input>
  %b = nir.interpolate at_sample(%i : i32) %p : !nir.ptr<f32, input>
  %c = nir.interpolate centroid %flat : !nir.ptr<f32, input>
  %all = nir.vec %a, %b, %c : f32
  nir.store %out, %all : !nir.ptr<vector<3xf32>, private>
  nir.return
}

// -----

!clip = !nir.ptr<!nir.array<3 x !nir.array<6 x f32>>, input>
!outer = !nir.ptr<!nir.array<2 x f32>, output>
// CHECK-LABEL: "compact"
// CHECK: %[[ID:.*]] = nir.system_value
// CHECK: nir.load_io vertex(%[[ID]] : i32) %{{.*}}[1 + %{{.*}}] component 1
// CHECK: nir.if
// CHECK-NEXT: nir.store_io %{{.*}}[0 + %{{.*}}], %
// CHECK: nir.if
// CHECK-NEXT: nir.store_io %{{.*}}[0 + %{{.*}}] component 1, %
nir.shader tess_control "compact" {
  %five = nir.const 5 : i32
  %clip = nir.var builtin clip_distance flags(per_vertex|compact) : !clip
  %inner = nir.var builtin tess_level_inner flags(patch|compact) : !outer
  %id = nir.system_value invocation_id : i32
  %p = nir.deref %clip[%id, %five] : (!clip, i32, i32) -> !nir.ptr<f32, input>
  %x = nir.load %p : !nir.ptr<f32, input>
  %q = nir.deref %inner[%id] : (!outer, i32) -> !nir.ptr<f32, output>
  nir.store %q, %x : !nir.ptr<f32, output>
  nir.return
}

// -----

// CHECK-LABEL: "wide"
// CHECK: nir.load_io direct %{{.*}}[0 + {{.*}} -> vector<2xf64>
// CHECK: nir.load_io direct %{{.*}}[1 + {{.*}} -> f64
// OPTIONS-LABEL: "wide"
// OPTIONS: nir.load_io direct %{{.*}}[0 + {{.*}} -> vector<4xi32>
// OPTIONS: nir.store_io %{{.*}}[1 + {{.*}}, vector<2xi32>
nir.shader vertex "wide" {
  %in = nir.var location 0 : !nir.ptr<vector<3xf64>, input>
  %out = nir.var location 0 : !nir.ptr<vector<3xf64>, output>
  %x = nir.load %in : !nir.ptr<vector<3xf64>, input>
  nir.store %out, %x : !nir.ptr<vector<3xf64>, output>
  nir.return
}
