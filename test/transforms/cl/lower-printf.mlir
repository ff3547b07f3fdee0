// RUN: tepui-opt %s --cl-lower-printf --nir-optimize | sed 's/\\22/"/g' | FileCheck %s

// CHECK: "printf":{"calls":[{"arguments":[{"text":"hi"},{"count":2,"size":2},{"count":1,"size":8}],
// CHECK-SAME: "format":"%s 100%% %v2hd %f"}],"id":0,"size":1048576}
// CHECK: %[[SIZE:.*]] = nir.const 20 : i32
// CHECK: nir.var "printf" set 1 binding 0
// CHECK: %[[AT:.*]] = nir.atomic_mem iadd ssbo{{.*}}(%[[SIZE]] : i32)
// CHECK: nir.if
// CHECK: nir.store_mem ssbo({{.*}}) [4 + %[[AT]] : i32] {{.*}} : vector<4xi32>
// CHECK: nir.store_mem ssbo({{.*}}) [20 + %[[AT]] : i32] {{.*}} : i32
// CHECK: else
// CHECK: nir.atomic_mem umin
nir.shader kernel "k" {
  %v = nir.argument 0 size 4 align 4 : vector<2xi16>
  %d = nir.argument 1 size 8 align 8 : f64
  %text = nir.var init [104, 105, 0] : !nir.ptr<!nir.array<3 x i8, stride 1>, constant>
  %p = nir.ptr_cast %text : !nir.ptr<!nir.array<3 x i8, stride 1>, constant> to !nir.ptr<i8, constant>
  %status = nir.printf "%s 100%% %v2hd %f"(%p, %v, %d : !nir.ptr<i8, constant>, vector<2xi16>, f64)
  nir.return
}
