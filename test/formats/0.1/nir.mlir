module {
  nir.shader tess_eval "modes" flags(point_mode|clockwise) input quads spacing fractional_odd {
    nir.return
  }
  nir.shader geometry "streams" input lines output line_strip vertices 4 invocations 2 {
    nir.emit_vertex 1
    nir.end_primitive 0
    nir.return
  }
  nir.shader compute "values" group_size [8, 4, 1] subgroup_size 32 shared_size 64 scratch_size 16 {
    %0 = nir.const true
    %1 = nir.const -1 : i8
    %2 = nir.const -9223372036854775808 : i64
    %3 = nir.const 0x7FA00001 : f32
    %4 = nir.const -0.000000e+00 : f16
    %5 = nir.undef : vector<4xf32>
    %6 = nir.spec_const 3 "count" = 8 : i32
    %7 = nir.spec_const 0 = -1.500000e+00 : f64
    nir.spec_length 1 = %6 : i32
    nir.spec_group_size %6, %6, %6
    %8 = nir.vec %5[3], %5[0], %3 : vector<4xf32>, vector<4xf32>, f32
    %9 = nir.extract %8[2] : vector<3xf32>
    %10 = nir.fadd %9, %9 : f32
    %11 = nir.fmul exact %8, %9 : (vector<3xf32>, f32) -> vector<3xf32>
    %12 = nir.f2i rtp|saturate %9 : (f32) -> i8
    nir.return
  }
  nir.shader kernel "control" {
    %0 = nir.undef : i1
    %1 = nir.undef : i32
    nir.func @graph(%arg0: i32) -> i32 {
      nir.cond_br %0, ^bb1, ^bb2
    ^bb1:  // pred: ^bb0
      nir.br ^bb3(%arg0 : i32)
    ^bb2:  // pred: ^bb0
      nir.unreachable
    ^bb3(%4: i32):  // pred: ^bb1
      nir.return %4 : i32
    }
    %2 = nir.call @graph(%1) : (i32) -> i32
    %3 = nir.scope -> i32 {
      %4 = nir.loop (%arg0: i32 = %1) -> i1 {
        nir.switch %arg0 : i32
        case [1, 4294967295] {
          nir.continue 2, %arg0 : i32
        }
        case [2] {
          nir.break 3, %arg0 : i32
        }
        default {
          nir.break 1
        }
        nir.yield %1 : i32
      } continue (%arg0: i32) {
        nir.if %0 {
          nir.break 1, %0 : i1
        }
        nir.yield %arg0 : i32
      }
      %5 = nir.if %4 -> i32 {
        nir.yield %1 : i32
      } else {
        nir.return
      }
      nir.yield %5 : i32
    }
    nir.return
  }
  nir.shader fragment "memory" {
    %0 = nir.const 1 : i32
    %1 = nir.undef : i64
    %2 = nir.undef : vector<2xf32>
    %data = nir.var "data" set 1 binding 2 flags(coherent|restrict) : !nir.ptr<!nir.struct<!nir.matrix<2 x vector<3xf32>, stride 16, row_major> at 0, !nir.array<? x i32, stride 4> at 48>, ssbo>
    %3 = nir.var location 1 component 2 index 1 stream 3 xfb_buffer 0 xfb_stride 16 offset 8 driver_location 5 : !nir.ptr<f32, output>
    %4 = nir.var builtin position : !nir.ptr<f32, input>
    %5 = nir.var init [7, 1] : !nir.ptr<!nir.struct<i32, i1>, private>
    %6 = nir.spec_const 1 = 2 : i32
    nir.spec_length 1 = %6 : i32
    %7 = nir.var : !nir.ptr<!nir.array<spec 1 x f32>, shared>
    %8 = nir.var : !nir.ptr<!nir.sampled_image<!nir.image<d2, f32>>, handle>
    %9 = nir.deref %data[%0] : (!nir.ptr<!nir.struct<!nir.matrix<2 x vector<3xf32>, stride 16, row_major> at 0, !nir.array<? x i32, stride 4> at 48>, ssbo>, i32) -> !nir.ptr<!nir.array<? x i32, stride 4>, ssbo>
    %10 = nir.deref non_uniform %9[%0] : (!nir.ptr<!nir.array<? x i32, stride 4>, ssbo>, i32) -> !nir.ptr<i32, ssbo>
    %11 = nir.ptr_cast %1 : i64 to !nir.ptr<i32, global>
    %12 = nir.ptr_offset %11[%0] stride 4 : !nir.ptr<i32, global>, i32
    %13 = nir.load coherent|volatile %10 align 16 : !nir.ptr<i32, ssbo> 
    %14 = nir.load %8 : !nir.ptr<!nir.sampled_image<!nir.image<d2, f32>>, handle> -> !nir.sampler
    nir.store volatile %12, %13 align 1 : !nir.ptr<i32, global>
    nir.copy %11, %10 : !nir.ptr<i32, global>, !nir.ptr<i32, ssbo>
    nir.copy %11, %12 size %1 : i64 : !nir.ptr<i32, global>, !nir.ptr<i32, global>
    %15 = nir.atomic compare_exchange %10, %13, %0 : (!nir.ptr<i32, ssbo>, i32, i32) -> i32
    %16 = nir.array_length %9 : !nir.ptr<!nir.array<? x i32, stride 4>, ssbo>
    %17 = nir.interpolate centroid %4 : !nir.ptr<f32, input>
    %18 = nir.interpolate at_offset(%2 : vector<2xf32>) %4 : !nir.ptr<f32, input>
    %19 = nir.load_io at_sample(%0 : i32) %4[2 + %0] component 3 : !nir.ptr<f32, input> -> f32
    %20 = nir.var flags(per_vertex) : !nir.ptr<!nir.array<3 x f32>, output>
    nir.store_io vertex(%0) %20[0 + %0] component 2, %19 : !nir.ptr<!nir.array<3 x f32>, output>, f32
    %21 = nir.descriptor non_uniform %data[%0] : !nir.ptr<!nir.struct<!nir.matrix<2 x vector<3xf32>, stride 16, row_major> at 0, !nir.array<? x i32, stride 4> at 48>, ssbo> -> !nir.buffer
    %22 = nir.load_mem ssbo(%21 : !nir.buffer) [8 + %0 : i32] align 4 read_only : vector<2xf32>
    nir.store_mem global [4294967292 + %1 : i64] align 8, %22 : vector<2xf32>
    %23 = nir.atomic_mem iadd shared [%0 : i32] (%13 : i32) : i32
    %24 = nir.buffer_size %21
    nir.return
  }
  nir.shader fragment "stage" {
    %0 = nir.undef : i1
    %1 = nir.undef : i32
    %2 = nir.undef : f32
    %3 = nir.undef : vector<2xf32>
    %4 = nir.undef : vector<2xi32>
    %5 = nir.undef : vector<3xi32>
    %6 = nir.undef : vector<8xi32>
    %7 = nir.undef : !nir.image<d2, f32>
    %8 = nir.undef : !nir.image<d2, ui32, multisampled>
    %9 = nir.undef : !nir.sampler
    %10 = nir.undef : !nir.image<d2, si32, arrayed|storage format r32i>
    %11 = nir.system_value frag_coord : vector<4xf32>
    %result = nir.tex sample %7 sampler %9 coord(%3 : vector<2xf32>) projector %2 comparator %2 bias %2 min_lod %2 : !nir.image<d2, f32> -> f32
    %result_0, %residency = nir.tex sample %7 sampler %9 coord(%3 : vector<2xf32>) ddx(%3 : vector<2xf32>) ddy(%3 : vector<2xf32>) offset(%4 : vector<2xi32>) : !nir.image<d2, f32> -> vector<4xf32>, i32
    %result_1 = nir.tex gather %7 sampler %9 coord(%3 : vector<2xf32>) offsets(%6 : vector<8xi32>) component 2 : !nir.image<d2, f32> -> vector<4xf32>
    %result_2 = nir.tex fetch %8 coord(%4 : vector<2xi32>) sample %1 : !nir.image<d2, ui32, multisampled> -> vector<4xi32>
    %result_3 = nir.tex size %7 lod(%1 : i32) : !nir.image<d2, f32> -> vector<2xi32>
    %12 = nir.is_resident %residency
    %result_4, %residency_5 = nir.image_load coherent %10[%5] : !nir.image<d2, si32, arrayed|storage format r32i>, vector<3xi32> -> vector<4xi32>, i32
    nir.image_store %10[%5], %result_4 : !nir.image<d2, si32, arrayed|storage format r32i>, vector<3xi32>, vector<4xi32>
    %13 = nir.image_atomic imax %10[%5](%1 : i32) : !nir.image<d2, si32, arrayed|storage format r32i>, vector<3xi32> -> i32
    %14 = nir.derivative y_fine %3 : vector<2xf32>
    nir.discard demote if %0
    %15 = nir.is_helper
    nir.barrier execution(workgroup) memory(device) on(buffer|image)
    %16 = nir.subgroup elect() : () -> i1
    %17 = nir.subgroup shuffle(%2, %1) : (f32, i32) -> f32
    %18 = nir.scan reduce fmax %2 cluster 4 : f32
    nir.return
  }
  nir.shader kernel "k" group_size [8, 1, 1] group_size_hint [4, 2, 1] vec_type_hint "int4" {
    %in = nir.argument 0 "in" type "float*" size 8 align 8 flags(const|restrict) : !nir.ptr<f32, global>
    %0 = nir.argument 1 size 8 align 8 flags(read) : !nir.image<d2, f32>
    %1 = nir.var align 16 : !nir.ptr<f32, shared>
    nir.copy %1, %in align 4 : !nir.ptr<f32, shared>, !nir.ptr<f32, global>
    %2 = nir.ptr_cast %in : !nir.ptr<f32, global> to !nir.ptr<f32, generic>
    %3 = nir.ptr_is shared %2 : !nir.ptr<f32, generic>
    %4 = nir.image_view %0 : !nir.image<d2, f32> to !nir.image<d2, si32>
    %5 = nir.image_info channel_type %0 : !nir.image<d2, f32>
    %6 = nir.const_sampler repeat flags(normalized|linear)
    %7 = nir.printf "%d\0A"(%5 : i32)
    nir.return
  }
}

