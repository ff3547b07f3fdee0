// RUN: not tepui-opt %s --dxil-split-hull 2>&1 | FileCheck %s

// CHECK: error: split a hull shader once, before its outputs are lowered
nir.shader tess_control "main" vertices 3 {
  %out = nir.var location 0 : !nir.ptr<f32, output>
  %zero = nir.const 0 : i32
  %one = nir.const 1.0 : f32
  nir.store_io %out[0 + %zero], %one : !nir.ptr<f32, output>, f32
  nir.return
}
