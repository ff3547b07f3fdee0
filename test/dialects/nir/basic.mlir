// Every op and type reads back as it was printed: as text, in the generic form and as bytecode.

// RUN: tepui-opt %s -o %t
// RUN: FileCheck %s < %t
// RUN: tepui-opt %t | diff %t -
// RUN: tepui-opt %s --mlir-print-op-generic | tepui-opt | diff %t -
// RUN: tepui-opt %s --emit-bytecode | tepui-opt | diff %t -

// CHECK-LABEL: tess_eval "modes" flags(point_mode|clockwise) input quads spacing fractional_odd {
nir.shader tess_eval "modes" flags(point_mode|clockwise) input quads spacing fractional_odd {
  nir.return
}

// CHECK-LABEL: geometry "streams" input lines output line_strip vertices 4 invocations 2 {
nir.shader geometry "streams" input lines output line_strip vertices 4 invocations 2 {
  // CHECK: nir.emit_vertex 1
  nir.emit_vertex 1
  // CHECK: nir.end_primitive 0
  nir.end_primitive 0
  nir.return
}

// CHECK-LABEL: "values" group_size [8, 4, 1] subgroup_size 32 shared_size 64 scratch_size 16 {
nir.shader compute "values" group_size [8, 4, 1] subgroup_size 32 shared_size 64 scratch_size 16 {
  // CHECK: nir.const true
  %true = nir.const true
  // CHECK: nir.const -1 : i8
  %byte = nir.const 255 : i8
  // CHECK: nir.const -9223372036854775808 : i64
  %least = nir.const 0x8000000000000000 : i64
  // CHECK: nir.const 0x7FA00001 : f32
  %nan = nir.const 0x7FA00001 : f32
  // CHECK: nir.const -0.000000e+00 : f16
  %half = nir.const -0.0 : f16
  // CHECK: nir.undef : vector<4xf32>
  %v = nir.undef : vector<4xf32>
  // CHECK: nir.spec_const 3 "count" = 8 : i32
  %n = nir.spec_const 3 "count" = 8 : i32
  // CHECK: nir.spec_const 0 = -1.500000e+00 : f64
  %d = nir.spec_const 0 = -1.5 : f64
  // CHECK: nir.spec_length 1 = %{{.*}} : i32
  nir.spec_length 1 = %n : i32
  // CHECK: nir.spec_group_size
  nir.spec_group_size %n, %n, %n
  // CHECK: nir.vec %{{.*}}[3], %{{.*}}[0], %{{.*}} : vector<4xf32>, vector<4xf32>, f32
  %w = nir.vec %v[3], %v[0], %nan : vector<4xf32>, vector<4xf32>, f32
  // CHECK: nir.extract %{{.*}}[2] : vector<3xf32>
  %x = nir.extract %w[2] : vector<3xf32>
  // CHECK: nir.fadd %{{.*}}, %{{.*}} : f32
  %sum = nir.fadd %x, %x : f32
  // CHECK: nir.fmul exact %{{.*}}, %{{.*}} : (vector<3xf32>, f32) -> vector<3xf32>
  %scaled = nir.fmul exact %w, %x : (vector<3xf32>, f32) -> vector<3xf32>
  // CHECK: nir.f2i rtp|saturate %{{.*}} : (f32) -> i8
  %i = nir.f2i rtp|saturate %x : (f32) -> i8
  nir.return
}

// CHECK-LABEL: "control"
nir.shader kernel "control" {
  %c = nir.undef : i1
  %i = nir.undef : i32
  // CHECK: nir.func @graph(%{{.*}}: i32) -> i32 {
  nir.func @graph(%x: i32) -> i32 {
    // CHECK: nir.cond_br %{{.*}}, ^bb1, ^bb2
    nir.cond_br %c, ^left, ^right
  ^left:
    // CHECK: nir.br ^bb3(%{{.*}} : i32)
    nir.br ^end(%x : i32)
  ^right:
    // CHECK: nir.unreachable
    nir.unreachable
  ^end(%y: i32):
    // CHECK: nir.return %{{.*}} : i32
    nir.return %y : i32
  }
  // CHECK: nir.call @graph(%{{.*}}) : (i32) -> i32
  %called = nir.call @graph(%i) : (i32) -> i32
  // CHECK: nir.scope -> i32 {
  %r = nir.scope -> i32 {
    // CHECK: nir.loop (%{{.*}}: i32 = %{{.*}}) -> i1 {
    %l = nir.loop (%k: i32 = %i) -> i1 {
      // CHECK: nir.switch %{{.*}} : i32
      // CHECK: case [1, 4294967295] {
      // CHECK: nir.continue 2, %{{.*}} : i32
      // CHECK: case [2] {
      // CHECK: nir.break 3, %{{.*}} : i32
      // CHECK: default {
      nir.switch %k : i32
      case [1, 4294967295] {
        nir.continue 2, %k : i32
      }
      case [2] {
        nir.break 3, %k : i32
      }
      default {
        nir.break 1
      }
      nir.yield %i : i32
    // CHECK: } continue (%{{.*}}: i32) {
    } continue (%next: i32) {
      // CHECK: nir.if
      // CHECK-NOT: else
      nir.if %c {
        nir.break 1, %c : i1
      }
      // CHECK: nir.yield
      nir.yield %next : i32
    }
    // CHECK: nir.if %{{.*}} -> i32 {
    // CHECK: } else {
    %chosen = nir.if %l -> i32 {
      nir.yield %i : i32
    } else {
      nir.return
    }
    nir.yield %chosen : i32
  }
  nir.return
}

!matrix = !nir.matrix<2 x vector<3xf32>, stride 16, row_major>
!tail = !nir.array<? x i32, stride 4>
!block = !nir.struct<!matrix at 0, !tail at 48>
!image = !nir.image<d2, si32, arrayed|storage format r32i>
!texture = !nir.image<d2, f32>

// CHECK-LABEL: "memory"
nir.shader fragment "memory" {
  %i = nir.const 1 : i32
  %address = nir.undef : i64
  %xy = nir.undef : vector<2xf32>
  // CHECK: %data = nir.var "data" set 1 binding 2 flags(coherent|restrict) : !nir.ptr<!nir.struct<
  // CHECK-SAME: !nir.matrix<2 x vector<3xf32>, stride 16, row_major> at 0,
  // CHECK-SAME: !nir.array<? x i32, stride 4> at 48>, ssbo>
  %data = nir.var "data" set 1 binding 2 flags(coherent|restrict) : !nir.ptr<!block, ssbo>
  // CHECK: nir.var location 1 component 2 index 1 stream 3 xfb_buffer 0 xfb_stride 16 offset 8 driver_location 5 :
  %out = nir.var location 1 component 2 index 1 stream 3 xfb_buffer 0 xfb_stride 16 offset 8
      driver_location 5 : !nir.ptr<f32, output>
  // CHECK: nir.var builtin position :
  %in = nir.var builtin position : !nir.ptr<f32, input>
  // CHECK: nir.var init [7, 1] : !nir.ptr<!nir.struct<i32, i1>, private>
  %pair = nir.var init [7, 1] : !nir.ptr<!nir.struct<i32, i1>, private>
  %two = nir.spec_const 1 = 2 : i32
  nir.spec_length 1 = %two : i32
  // CHECK: !nir.ptr<!nir.array<spec 1 x f32>, shared>
  %sized = nir.var : !nir.ptr<!nir.array<spec 1 x f32>, shared>
  // CHECK: !nir.ptr<!nir.sampled_image<!nir.image<d2, f32>>, handle>
  %both = nir.var : !nir.ptr<!nir.sampled_image<!texture>, handle>

  // CHECK: nir.deref %data[%{{.*}}] :
  %tail = nir.deref %data[%i] : (!nir.ptr<!block, ssbo>, i32) -> !nir.ptr<!tail, ssbo>
  // CHECK: nir.deref non_uniform %
  %p = nir.deref non_uniform %tail[%i] : (!nir.ptr<!tail, ssbo>, i32) -> !nir.ptr<i32, ssbo>
  // CHECK: nir.ptr_cast %{{.*}} : i64 to !nir.ptr<i32, global>
  %g = nir.ptr_cast %address : i64 to !nir.ptr<i32, global>
  // CHECK: nir.ptr_offset %{{.*}}[%{{.*}}] stride 4 : !nir.ptr<i32, global>, i32
  %h = nir.ptr_offset %g[%i] stride 4 : !nir.ptr<i32, global>, i32
  // CHECK: nir.load coherent|volatile %{{.*}} align 16 : !nir.ptr<i32, ssbo>
  %x = nir.load coherent|volatile %p align 16 : !nir.ptr<i32, ssbo>
  // CHECK: nir.load %{{.*}} -> !nir.sampler
  %s = nir.load %both : !nir.ptr<!nir.sampled_image<!texture>, handle> -> !nir.sampler
  // CHECK: nir.store volatile %{{.*}}, %{{.*}} align 1 : !nir.ptr<i32, global>
  nir.store volatile %h, %x align 1 : !nir.ptr<i32, global>
  // CHECK: nir.copy %{{[0-9]+}}, %{{[0-9]+}} : !nir.ptr<i32, global>, !nir.ptr<i32, ssbo>
  nir.copy %g, %p : !nir.ptr<i32, global>, !nir.ptr<i32, ssbo>
  // CHECK: nir.copy %{{.*}} size %{{.*}} : i64 : !nir.ptr<i32, global>
  nir.copy %g, %h size %address : i64 : !nir.ptr<i32, global>, !nir.ptr<i32, global>
  // CHECK: nir.atomic compare_exchange
  %old = nir.atomic compare_exchange %p, %x, %i : (!nir.ptr<i32, ssbo>, i32, i32) -> i32
  // CHECK: nir.array_length
  %length = nir.array_length %tail : !nir.ptr<!tail, ssbo>
  // CHECK: nir.interpolate centroid %
  %f = nir.interpolate centroid %in : !nir.ptr<f32, input>
  // CHECK: nir.interpolate at_offset(%{{.*}} : vector<2xf32>)
  %moved = nir.interpolate at_offset(%xy : vector<2xf32>) %in : !nir.ptr<f32, input>

  // CHECK: nir.load_io at_sample(%{{.*}} : i32) %{{.*}}[2 + %{{.*}}] component 3 : !nir.ptr<f32, input> -> f32
  %io = nir.load_io at_sample(%i : i32) %in[2 + %i] component 3 : !nir.ptr<f32, input> -> f32
  %each = nir.var flags(per_vertex) : !nir.ptr<!nir.array<3 x f32>, output>
  // CHECK: nir.store_io vertex(%{{.*}}) %{{.*}}[0 + %{{.*}}] component 2, %{{.*}} : {{.*}}, output>, f32
  nir.store_io vertex(%i) %each[0 + %i] component 2, %io : !nir.ptr<!nir.array<3 x f32>, output>, f32
  // CHECK: nir.descriptor non_uniform %data[%{{.*}}] : {{.*}} -> !nir.buffer
  %buffer = nir.descriptor non_uniform %data[%i] : !nir.ptr<!block, ssbo> -> !nir.buffer
  // CHECK: nir.load_mem ssbo(%{{.*}} : !nir.buffer) [8 + %{{.*}} : i32] align 4 read_only : vector<2xf32>
  %m = nir.load_mem ssbo(%buffer : !nir.buffer) [8 + %i : i32] align 4 read_only : vector<2xf32>
  // CHECK: nir.store_mem global [4294967292 + %{{.*}} : i64] align 8, %{{.*}} : vector<2xf32>
  nir.store_mem global[4294967292 + %address : i64] align 8, %m : vector<2xf32>
  // CHECK: nir.atomic_mem iadd shared [%{{.*}} : i32] (%{{.*}} : i32) : i32
  %added = nir.atomic_mem iadd shared[%i : i32] (%x : i32) : i32
  // CHECK: nir.buffer_size
  %size = nir.buffer_size %buffer
  nir.return
}

// CHECK-LABEL: "stage"
nir.shader fragment "stage" {
  %c = nir.undef : i1
  %i = nir.undef : i32
  %f = nir.undef : f32
  %uv = nir.undef : vector<2xf32>
  %xy = nir.undef : vector<2xi32>
  %xyz = nir.undef : vector<3xi32>
  %four = nir.undef : vector<8xi32>
  %t = nir.undef : !texture
  %ms = nir.undef : !nir.image<d2, ui32, multisampled>
  %s = nir.undef : !nir.sampler
  // CHECK: !nir.image<d2, si32, arrayed|storage format r32i>
  %image = nir.undef : !image
  // CHECK: nir.system_value frag_coord : vector<4xf32>
  %position = nir.system_value frag_coord : vector<4xf32>
  // CHECK: nir.tex sample %{{.*}} sampler %{{.*}} coord(%{{.*}} : vector<2xf32>) projector %{{.*}} comparator %{{.*}} bias %{{.*}} min_lod %{{.*}} -> f32
  %shadow = nir.tex sample %t sampler %s coord(%uv : vector<2xf32>) projector %f comparator %f
      bias %f min_lod %f : !texture -> f32
  // CHECK: ddx(%{{.*}}) ddy(%{{.*}}) offset(%{{.*}} : vector<2xi32>) : {{.*}} -> vector<4xf32>, i32
  %texel, %code = nir.tex sample %t sampler %s coord(%uv : vector<2xf32>) ddx(%uv : vector<2xf32>)
      ddy(%uv : vector<2xf32>) offset(%xy : vector<2xi32>) : !texture -> vector<4xf32>, i32
  // CHECK: nir.tex gather {{.*}} offsets(%{{.*}} : vector<8xi32>) component 2 :
  %gathered = nir.tex gather %t sampler %s coord(%uv : vector<2xf32>)
      offsets(%four : vector<8xi32>) component 2 : !texture -> vector<4xf32>
  // CHECK: nir.tex fetch {{.*}} sample %
  %fetched = nir.tex fetch %ms coord(%xy : vector<2xi32>) sample %i
      : !nir.image<d2, ui32, multisampled> -> vector<4xi32>
  // CHECK: nir.tex size %{{.*}} lod(%{{.*}} : i32)
  %size = nir.tex size %t lod(%i : i32) : !texture -> vector<2xi32>
  // CHECK: nir.is_resident
  %resident = nir.is_resident %code
  // CHECK: nir.image_load coherent %{{.*}} -> vector<4xi32>, i32
  %loaded:2 = nir.image_load coherent %image[%xyz] : !image, vector<3xi32> -> vector<4xi32>, i32
  // CHECK: nir.image_store
  nir.image_store %image[%xyz], %loaded#0 : !image, vector<3xi32>, vector<4xi32>
  // CHECK: nir.image_atomic imax %{{.*}}[%{{.*}}](%{{.*}} : i32)
  %old = nir.image_atomic imax %image[%xyz] (%i : i32) : !image, vector<3xi32> -> i32
  // CHECK: nir.derivative y_fine
  %dy = nir.derivative y_fine %uv : vector<2xf32>
  // CHECK: nir.discard demote if
  nir.discard demote if %c
  // CHECK: nir.is_helper
  %helper = nir.is_helper
  // CHECK: nir.barrier execution(workgroup) memory(device) on(buffer|image)
  nir.barrier execution(workgroup) memory(device) on(buffer|image)
  // CHECK: nir.subgroup elect() : () -> i1
  %first = nir.subgroup elect() : () -> i1
  // CHECK: nir.subgroup shuffle(%{{.*}}, %{{.*}}) : (f32, i32) -> f32
  %other = nir.subgroup shuffle(%f, %i) : (f32, i32) -> f32
  // CHECK: nir.scan reduce fmax %{{.*}} cluster 4 : f32
  %most = nir.scan reduce fmax %f cluster 4 : f32
  nir.return
}
