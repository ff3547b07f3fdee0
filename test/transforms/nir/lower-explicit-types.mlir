// RUN: tepui-opt %s --split-input-file --verify-diagnostics --nir-lower-explicit-types | FileCheck %s
// RUN: tepui-opt %s --split-input-file --verify-diagnostics --nir-lower-explicit-types=opencl | FileCheck %s --check-prefix=CL

// CHECK: shared_size 36 scratch_size 8
// CHECK: nir.var driver_location 4
// CL: shared_size 80 scratch_size 8
// CL: nir.var driver_location 16 : !nir.ptr<!nir.array<2 x !nir.struct<vector<3xf32> at 0, i8 at 16>, stride 32>, shared>
nir.shader kernel "sizes" {
  %a = nir.var : !nir.ptr<i16, shared>
  %b = nir.var : !nir.ptr<!nir.array<2 x !nir.struct<vector<3xf32>, i8>>, shared>
  %c = nir.var : !nir.ptr<f64, scratch>
  nir.return
}

// -----

// CHECK-LABEL: "blocks" shared_size 20
// CHECK-NEXT: nir.var driver_location 16 :
// CHECK-NEXT: nir.var flags(aliased_block)
// CHECK-NEXT: nir.var flags(aliased_block)
nir.shader compute "blocks" {
  %plain = nir.var : !nir.ptr<i32, shared>
  %a = nir.var flags(aliased_block) : !nir.ptr<!nir.struct<f32 at 12>, shared>
  %b = nir.var flags(aliased_block) : !nir.ptr<!nir.struct<i32 at 0>, shared>
  nir.return
}

// -----

nir.shader compute "huge" {
  // expected-error @+1 {{shared memory needs over 2 GiB}}
  %a = nir.var : !nir.ptr<!nir.array<1000000000 x f64>, shared>
  nir.return
}
