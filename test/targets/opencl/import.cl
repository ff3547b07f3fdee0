// A kernel keeps what the source says of it, and its object is valid SPIR-V.

// RUN: tepui-translate --import-opencl %s | FileCheck %s
// RUN: tepui-translate --opencl-to-spirv %s -o %t.spv && spirv-val %t.spv
// RUN: tepui-translate --import-spirv %t.spv | FileCheck %s
// RUN: tepui-translate --import-opencl %s --cl-option=-cl-fast-relaxed-math --entry math \
// RUN:   | FileCheck %s --check-prefix=FAST --implicit-check-not=exact

// The named pipeline gives the bytes that tepuic does.
// RUN: tepui-translate --import-opencl %s --entry math | tepui-opt --nir-to-dxil-pipeline \
// RUN:   | tepui-translate --export-dxil -o %t.dxil
// RUN: tepuic %s --entry math -o - | cmp - %t.dxil

typedef struct __attribute__((packed)) {
  char tag;
  float3 value;
} Packed;

// CHECK-LABEL: kernel "arguments" group_size [4, 2, 1] group_size_hint [8, 1, 1] vec_type_hint "float4"
// CHECK: nir.const_sampler repeat flags(normalized|linear)
// CHECK: nir.load {{.*}} align 1 : !nir.ptr<vector<3xf32>, kernel_input>
// CHECK: nir.image_view {{.*}} to !nir.image<d2, si32>
// CHECK: nir.image_view {{.*}} to !nir.image<d2, si32, arrayed|storage>
// CHECK: nir.printf "%f\0A"(%{{.*}} : f32)
// CHECK: nir.argument 0 "out" type "float3*" size 8 align 8 flags(restrict) : !nir.ptr<i8, global>
// CHECK: nir.argument 1 "packed" type "Packed" size 17 align 1 : !nir.ptr<!nir.struct<i8 at 0, vector<3xf32> at 1>, kernel_input>
// CHECK: nir.argument 2 "from" type "image2d_t" size 8 align 8 flags(read) : !nir.image<d2, f32>
// CHECK: nir.argument 3 "to" type "image2d_array_t" size 8 align 8 flags(write)
// CHECK: nir.argument 4 "unused" type "short*" size 8 align 8 flags(const|volatile) : !nir.ptr<i8, shared>
// CHECK: nir.argument 5 "bytes" type "uchar3" size 4 align 4 : vector<3xi8>
__attribute__((reqd_work_group_size(4, 2, 1), work_group_size_hint(8, 1, 1), vec_type_hint(float4)))
kernel void arguments(global float3 *restrict out, Packed packed, read_only image2d_t from,
                      write_only image2d_array_t to, local const volatile short *unused, uchar3 bytes) {
  const sampler_t sampler = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;
  *out = packed.value;
  write_imagei(to, (int4)0, read_imagei(from, sampler, (float2)0));
  printf("%f\n", out->x);
}

// A built-in is copied once, however often it is called, and no other comes with it.
// CHECK-LABEL: kernel "math"
// CHECK: nir.func @_Z3sinf(
// CHECK-NOT: nir.func @_Z
// CHECK-COUNT-2: nir.call @_Z3sinf
// CHECK: nir.fdiv exact
// CHECK: nir.fcos %
// FAST-NOT: nir.func @_Z
// FAST: nir.fsin
kernel void math(global float2 *x) { *x = native_cos(sin(*x) / *x); }
