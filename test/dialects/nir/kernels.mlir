// The ops of kernels read back as they were printed, and the verifier holds them to their rules.

// RUN: tepui-opt %s --split-input-file --verify-diagnostics -o %t
// RUN: FileCheck %s < %t
// RUN: tepui-opt %t --split-input-file | FileCheck %s

// CHECK: nir.shader kernel "k" group_size [8, 1, 1] group_size_hint [4, 2, 1] vec_type_hint "int4"
nir.shader kernel "k" group_size [8, 1, 1] group_size_hint [4, 2, 1] vec_type_hint "int4" {
  // CHECK: %in = nir.argument 0 "in" type "float*" size 8 align 8 flags(const|restrict) : !nir.ptr<f32, global>
  %0 = nir.argument 0 "in" type "float*" size 8 align 8 flags(const|restrict) : !nir.ptr<f32, global>
  // CHECK: nir.argument 1 size 8 align 8 flags(read) : !nir.image<d2, f32>
  %image = nir.argument 1 size 8 align 8 flags(read) : !nir.image<d2, f32>
  // CHECK: nir.var align 16 :
  %local = nir.var align 16 : !nir.ptr<f32, shared>
  // CHECK: nir.copy %{{.*}}, %in align 4 :
  nir.copy %local, %0 align 4 : !nir.ptr<f32, shared>, !nir.ptr<f32, global>
  %generic = nir.ptr_cast %0 : !nir.ptr<f32, global> to !nir.ptr<f32, generic>
  // CHECK: nir.ptr_is shared
  %is = nir.ptr_is shared %generic : !nir.ptr<f32, generic>
  // CHECK: nir.image_view %{{.*}} : !nir.image<d2, f32> to !nir.image<d2, si32>
  %view = nir.image_view %image : !nir.image<d2, f32> to !nir.image<d2, si32>
  // CHECK: nir.image_info channel_type
  %type = nir.image_info channel_type %image : !nir.image<d2, f32>
  // CHECK: nir.const_sampler repeat flags(normalized|linear)
  %sampler = nir.const_sampler repeat flags(normalized|linear)
  // CHECK: nir.printf "%d\0A"(%{{.*}} : i32)
  %status = nir.printf "%d\n"(%type : i32)
  nir.return
}

// -----

nir.shader compute "main" {
  // expected-error @+1 {{must be in a kernel}}
  %0 = nir.argument 0 size 4 align 4 : i32
  nir.return
}

// -----

nir.shader kernel "k" {
  // expected-error @+1 {{needs a power of two as its alignment}}
  %0 = nir.argument 0 size 4 align 3 : i32
  nir.return
}

// -----

nir.shader kernel "k" {
  // expected-error @+1 {{cannot have the type '!nir.ptr<f32, function>'}}
  %0 = nir.argument 0 size 8 align 8 : !nir.ptr<f32, function>
  nir.return
}

// -----

nir.shader kernel "k" {
  %0 = nir.argument 0 size 8 align 8 : !nir.ptr<f32, global>
  // expected-error @+1 {{asks whether a generic pointer is global, shared or function}}
  %1 = nir.ptr_is global %0 : !nir.ptr<f32, global>
  nir.return
}

// -----

nir.shader kernel "k" {
  %0 = nir.argument 0 size 8 align 8 : !nir.image<d2, f32>
  // expected-error @+1 {{can change only the texel type}}
  %1 = nir.image_view %0 : !nir.image<d2, f32> to !nir.image<d3, f32>
  nir.return
}
