// RUN: tepui-opt %s --split-input-file --verify-diagnostics --nir-specialize | FileCheck %s

// CHECK-LABEL: "values"
// CHECK-NEXT: nir.const -3 : i32
// CHECK-NEXT: nir.const 2.000000e+00 : f32
// CHECK-NEXT: nir.const 1.000000e+00 : f32
// CHECK-NEXT: nir.const true
// CHECK-NEXT: nir.const 9 : i32
module attributes {nir.spec = {"0" = -3, "1" = 2, "2" = 0x3f800000 : ui64, "3" = true}} {
  nir.shader compute "values" {
    %negative = nir.spec_const 0 = 1 : i32
    %number = nir.spec_const 1 = 0.0 : f32
    %raw = nir.spec_const 2 = 0.0 : f32
    %flag = nir.spec_const 3 = false
    %default = nir.spec_const 4 = 9 : i32
    nir.return
  }
}

// -----

// CHECK-LABEL: "sizes" group_size [5, 10, 1]
// CHECK: nir.var : !nir.ptr<!nir.struct<!nir.array<10 x f32>>, shared>
// CHECK-NOT: spec
module attributes {nir.spec = {"0" = 5}} {
  nir.shader compute "sizes" {
    %one = nir.const 1 : i32
    %n = nir.spec_const 0 = 1 : i32
    %twice = nir.iadd %n, %n : i32
    nir.spec_length 7 = %twice : i32
    nir.spec_group_size %n, %twice, %one
    %v = nir.var : !nir.ptr<!nir.struct<!nir.array<spec 7 x f32>>, shared>
    %zero = nir.const 0 : i32
    %x = nir.const 0.0 : f32
    %p = nir.deref %v[%zero, %one] : (!nir.ptr<!nir.struct<!nir.array<spec 7 x f32>>, shared>, i32, i32) -> !nir.ptr<f32, shared>
    nir.store %p, %x : !nir.ptr<f32, shared>
    nir.return
  }
}

// -----

module attributes {nir.spec = {"0" = 0.5}} {
  nir.shader compute "fraction" {
    // expected-error @+1 {{specialization constant 0 is 'i32', which cannot hold 5.000000e-01}}
    %n = nir.spec_const 0 = 1 : i32
    nir.return
  }
}

// -----

module attributes {nir.spec = {"0" = -4}} {
  nir.shader compute "negative" {
    %n = nir.spec_const 0 = 1 : i32
    // expected-error @+1 {{the length of an array is specialized to -4, but must be positive}}
    nir.spec_length 1 = %n : i32
    nir.return
  }
}

// -----

nir.shader compute "unknown" {
  %n = nir.undef : i32
  // expected-error @+1 {{the workgroup size does not come out as a constant}}
  nir.spec_group_size %n, %n, %n
  nir.return
}
