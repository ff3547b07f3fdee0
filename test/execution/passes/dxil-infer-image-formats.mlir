// RUN: check-passes %s --passes 'nir.shader(nir-lower-explicit-io,dxil-infer-image-formats)'
// RUN: check-passes %s --passes nir-to-dxil-pipeline

!image = !nir.image<d2, ui32, storage>

nir.shader compute "an atomic on an image without a format" group_size [8, 2, 1] {
  %variable = nir.var set 0 binding 0 : !nir.ptr<!image, handle>
  %image = nir.load %variable : !nir.ptr<!image, handle>
  %ids = nir.system_value global_id : vector<3xi32>
  %at = nir.vec %ids[0], %ids[1] : vector<3xi32>
  %texel = nir.image_load %image[%at] : !image, vector<2xi32> -> vector<4xi32>
  %red = nir.extract %texel[0] : vector<4xi32>
  %old = nir.image_atomic iadd %image[%at] (%red : i32) : !image, vector<2xi32> -> i32
  nir.return
}
