// Initial values stay within their variable, whatever its type says.

// RUN: tepui-opt %s --cl-lower | FileCheck %s

// CHECK: nir.shader compute "main"
nir.shader kernel "main" {
  %out = nir.argument 0 size 8 align 8 : !nir.ptr<i64, global>
  %table = nir.var init [1, 2] : !nir.ptr<!nir.struct<!nir.array<2 x i64, stride 2>, !nir.struct<>>, global>
  %first = nir.ptr_cast %table : !nir.ptr<!nir.struct<!nir.array<2 x i64, stride 2>, !nir.struct<>>, global> to !nir.ptr<i64, global>
  %x = nir.load %first : !nir.ptr<i64, global>
  nir.store %out, %x : !nir.ptr<i64, global>
  nir.return
}
