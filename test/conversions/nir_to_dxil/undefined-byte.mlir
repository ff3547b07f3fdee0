// DXIL has no 8-bit values, so an undefined one is converted before it becomes zero.

// RUN: tepui-opt %s --convert-nir-to-dxil | FileCheck %s

nir.shader fragment "main" {
  %zero = nir.const 0 : i32
  %out = nir.var location 0 : !nir.ptr<i32, output>
  %byte = nir.undef : i8
  // CHECK: %[[ZERO:.*]] = dxil.constant 0 : i32
  // CHECK: StoreOutput.i32(0, 0, 0, %[[ZERO]])
  %word = nir.u2u %byte : (i8) -> i32
  nir.store_io %out[0 + %zero], %word : !nir.ptr<i32, output>, i32
  nir.return
}
