// RUN: tepui-opt %s --cl-lower-images | sed 's/\\22/"/g' | FileCheck %s

// CHECK: "name":"in",{{[^}]*}}"views":[{"id":0,"texel":"int"},{"id":1,"texel":"uint"}]
// CHECK-SAME: "name":"unused",{{[^}]*}}"views":[]
// CHECK-SAME: "name":"out",{{[^}]*}}"views":[{"id":1,"texel":"uint"}]
// CHECK-SAME: "num_srvs":2,"num_uavs":2
// CHECK-DAG: %[[INT:.*]] = nir.var "in" set 2 binding 0 : !nir.ptr<!nir.image<d2, si32>, handle>
// CHECK-DAG: nir.var "in" set 2 binding 1 : !nir.ptr<!nir.image<d2, ui32>, handle>
// CHECK-DAG: nir.var "out" set 1 binding 1 : !nir.ptr<!nir.image<d2, ui32, storage>, handle>
nir.shader kernel "k" {
  %in = nir.argument 0 "in" size 8 align 8 flags(read) : !nir.image<d2, f32>
  %unused = nir.argument 1 "unused" size 8 align 8 flags(read) : !nir.image<d2, f32>
  %out = nir.argument 2 "out" size 8 align 8 flags(write) : !nir.image<d2, f32, storage>
  %zero = nir.const 0 : i32
  // A query makes no view of its own.
  // CHECK: %[[IMAGE:.*]] = nir.load %[[INT]]
  // CHECK-NEXT: nir.tex size %[[IMAGE]]
  %size = nir.tex size %in lod(%zero : i32) : !nir.image<d2, f32> -> vector<2xi32>
  %int = nir.image_view %in : !nir.image<d2, f32> to !nir.image<d2, si32>
  %uint = nir.image_view %in : !nir.image<d2, f32> to !nir.image<d2, ui32>
  %a = nir.tex fetch %int coord(%size : vector<2xi32>) lod(%zero : i32) : !nir.image<d2, si32> -> vector<4xi32>
  %b = nir.tex fetch %uint coord(%size : vector<2xi32>) lod(%zero : i32) : !nir.image<d2, ui32> -> vector<4xi32>
  // CHECK: nir.load_mem ubo({{.*}}) [20 +
  %type = nir.image_info channel_type %out : !nir.image<d2, f32, storage>
  %sum = nir.iadd %a, %b : vector<4xi32>
  %texel = nir.iadd %sum, %type : (vector<4xi32>, i32) -> vector<4xi32>
  %target = nir.image_view %out : !nir.image<d2, f32, storage> to !nir.image<d2, ui32, storage>
  nir.image_store %target[%size], %texel : !nir.image<d2, ui32, storage>, vector<2xi32>, vector<4xi32>
  nir.return
}
