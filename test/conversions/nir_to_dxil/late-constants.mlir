// The local id is 0 in a group of one, which only the conversion knows. The validator would reject
// a division by that constant.

// RUN: tepui-opt --nir-to-dxil-pipeline %s | FileCheck %s
// RUN: tepui-opt --nir-to-dxil-pipeline %s | tepui-translate --export-dxil | %validate -

!block = !nir.ptr<!nir.struct<i32 at 0>, ssbo>
!word = !nir.ptr<i32, ssbo>

nir.shader compute "main" group_size [1, 1, 1] {
  %zero = nir.const 0 : i32
  %block = nir.var binding 0 : !block
  %word = nir.deref %block[%zero] : (!block, i32) -> !word
  %id = nir.system_value local_id : vector<3xi32>
  %x = nir.extract %id[0] : vector<3xi32>
  %old = nir.load %word : !word
  // CHECK: %[[HIDDEN:.*]] = dxil.binary add
  // CHECK-NEXT: dxil.binary udiv %{{.*}}, %[[HIDDEN]]
  %new = nir.udiv %old, %x : i32
  nir.store %word, %new : !word
  nir.return
}
