// RUN: tepui-opt %s --split-input-file --cl-lower-kernel-args | tr -d '\n' | sed 's/\\22/"/g; s/  */ /g' > %t
// RUN: FileCheck %s < %t

// Arguments lie at OpenCL's offsets, and an access goes straight to its argument's buffer.
// CHECK-LABEL: nir.shader compute "layout" group_size [1, 1, 1]
// CHECK-SAME: "name":"c","offset":0,{{[^}]*}}"size":1
// CHECK-SAME: "name":"v","offset":16,{{[^}]*}}"size":16
// CHECK-SAME: "id":1,"kind":"constant","name":"unused","offset":32
// CHECK-SAME: "id":2,"kind":"global","name":"out","offset":40
// CHECK-SAME: "inputs_size":48
// CHECK-SAME: "num_uavs":3
// CHECK-SAME: %buffers = nir.var "buffers" set 1 binding 1 : !nir.ptr<!nir.array<2 x
// CHECK-SAME: %[[V:[0-9]+]] = nir.load_mem ubo({{[^)]*}}) [16 + {{[^:]*}}: i32] align 16 : vector<3xf32>
// CHECK-SAME: %[[AT:[0-9]+]] = nir.load_mem ubo({{[^)]*}}) [40 +
// CHECK-SAME: nir.store_mem ssbo({{[^)]*}}) [0 + %[[AT]] : i32] align 16, %[[V]]
nir.shader kernel "layout" {
  %c = nir.argument 0 "c" size 1 align 1 : i8
  %v = nir.argument 1 "v" size 16 align 16 : vector<3xf32>
  %unused = nir.argument 2 "unused" size 8 align 8 : !nir.ptr<f32, constant>
  %out = nir.argument 3 "out" size 8 align 8 : !nir.ptr<vector<3xf32>, global>
  nir.store %out, %v align 16 : !nir.ptr<vector<3xf32>, global>
  nir.return
}

// -----

// Local arguments are aligned by their sizes, and those without one share the rest.
// CHECK-LABEL: nir.shader compute "local" group_size [8, 2, 1] shared_size 32768
// CHECK-SAME: "local_offset":0,"local_size":6,
// CHECK-SAME: "local_offset":256,"local_size":16256,
// CHECK-SAME: "local_offset":64,"local_size":100,
// CHECK-SAME: "local_offset":16512,"local_size":16256,
// CHECK-SAME: nir.store_mem shared [64 +
nir.shader kernel "local" attributes {cl.launch = {group_size = [8, 2, 1], local_sizes = {"0" = 6, "2" = 100}}} {
  %a = nir.argument 0 size 8 align 8 : !nir.ptr<i8, shared>
  %b = nir.argument 1 size 8 align 8 : !nir.ptr<i8, shared>
  %c = nir.argument 2 size 8 align 8 : !nir.ptr<i32, shared>
  %d = nir.argument 3 size 8 align 8 : !nir.ptr<i8, shared>
  %one = nir.const 1 : i32
  nir.store %c, %one : !nir.ptr<i32, shared>
  nir.return
}

// -----

// A pointer that is chosen at run time indexes the buffers, and its constant data is one of them.
// CHECK-LABEL: nir.shader compute "chosen" group_size [4, 1, 1]
// CHECK-SAME: "data":[{"bytes":"010000000200","constant":true,"id":3,"name":"table"}]
// CHECK-SAME: "required_group_size":[4,1,1]
// CHECK-SAME: nir.descriptor non_uniform %buffers
nir.shader kernel "chosen" group_size [4, 1, 1] {
  %in = nir.argument 0 size 8 align 8 : !nir.ptr<i16, constant>
  %out = nir.argument 1 size 8 align 8 : !nir.ptr<i16, global>
  %table = nir.var "table" init [1, 0, 2] : !nir.ptr<!nir.array<3 x i16, stride 2>, constant>
  %zero = nir.const 0 : i32
  %id = nir.system_value local_index : i32
  %first = nir.ieq %id, %zero : (i32, i32) -> i1
  %p = nir.if %first -> !nir.ptr<i16, constant> {
    nir.yield %in : !nir.ptr<i16, constant>
  } else {
    %start = nir.ptr_cast %table : !nir.ptr<!nir.array<3 x i16, stride 2>, constant> to !nir.ptr<i16, constant>
    nir.yield %start : !nir.ptr<i16, constant>
  }
  %x = nir.load %p : !nir.ptr<i16, constant>
  nir.store %out, %x : !nir.ptr<i16, global>
  nir.return
}

// -----

// A generic pointer of known origin costs no test, and a private variable that is cast is an array.
// CHECK-LABEL: nir.shader compute "generic"
// CHECK-SAME: nir.var "x" : !nir.ptr<!nir.array<2 x i32>, function>
// CHECK-NOT: nir.if
nir.shader kernel "generic" {
  %out = nir.argument 0 size 8 align 8 : !nir.ptr<i32, global>
  %wide = nir.argument 1 size 8 align 8 : i64
  %x = nir.var "x" : !nir.ptr<i64, function>
  nir.store %x, %wide : !nir.ptr<i64, function>
  %p = nir.ptr_cast %x : !nir.ptr<i64, function> to !nir.ptr<i32, generic>
  %low = nir.load %p : !nir.ptr<i32, generic>
  nir.store %out, %low : !nir.ptr<i32, global>
  nir.return
}

// -----

// With no offsets, the global id needs no work properties, and an index needs no 64 bits.
// CHECK-LABEL: nir.shader compute "offsets"
// CHECK-NOT: work properties
// CHECK-NOT: i64
nir.shader kernel "offsets" attributes {cl.launch = {no_global_offset, no_group_offset}} {
  %out = nir.argument 0 size 8 align 8 : !nir.ptr<i32, global>
  %ids = nir.system_value global_id : vector<3xi32>
  %x = nir.extract %ids[0] : vector<3xi32>
  %wide = nir.u2u %x : (i32) -> i64
  %three = nir.const 3 : i64
  %index = nir.imul %wide, %three : i64
  %p = nir.ptr_offset %out[%index] stride 4 : !nir.ptr<i32, global>, i64
  nir.store %p, %x : !nir.ptr<i32, global>
  nir.return
}
