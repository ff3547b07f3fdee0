// Each binding has another address mode, and the coordinates and levels go well out of range.
//
// RUN: check-passes %s --passes 'nir.shader(nir-lower-explicit-io,dxil-lower-int-samplers)'
// RUN: check-passes %s --passes nir-to-dxil-pipeline

!image = !nir.image<d2, ui32>
!combined = !nir.ptr<!nir.sampled_image<!image>, handle>
!texel = !nir.ptr<vector<4xi32>, ssbo>
!block = !nir.struct<!nir.array<? x !nir.array<4 x vector<4xi32>, stride 16>, stride 64> at 0>

nir.shader compute "address modes" group_size [64, 1, 1] attributes {dxil.options = #dxil.options<
    samplers = [<binding = 0, wrap = [repeat, repeat, repeat]>,
                <binding = 1, wrap = [mirror, mirror, mirror]>,
                <binding = 2, wrap = [clamp, clamp, clamp]>,
                <binding = 3, wrap = [border, border, border]>]>} {
  %texels = nir.var set 0 binding 4 : !nir.ptr<!block, ssbo>
  %zero = nir.const 0 : i32
  %ids = nir.system_value global_id : vector<3xi32>
  %id = nir.extract %ids[0] : vector<3xi32>
  %first = nir.deref %texels[%zero, %id, %zero] : (!nir.ptr<!block, ssbo>, i32, i32, i32) -> !texel
  %words = nir.load %first : !texel
  %limit = nir.const 61 : i32
  %step = nir.const 0.0478 : f32
  %small = nir.irem %words, %limit : (vector<4xi32>, i32) -> vector<4xi32>
  %whole = nir.i2f exact %small : (vector<4xi32>) -> vector<4xf32>
  %numbers = nir.fmul exact %whole, %step : (vector<4xf32>, f32) -> vector<4xf32>
  %uv = nir.vec %numbers[0], %numbers[1] : vector<4xf32>
  %lod = nir.extract %numbers[2] : vector<4xf32>
  nir.func @put(%slot: i32, %value: vector<4xi32>) {
    %p = nir.deref %texels[%zero, %id, %slot] : (!nir.ptr<!block, ssbo>, i32, i32, i32) -> !texel
    nir.store %p, %value : !texel
    nir.return
  }

  %map0 = nir.var set 0 binding 0 : !combined
  %image0 = nir.load %map0 : !combined -> !image
  %sampler0 = nir.load %map0 : !combined -> !nir.sampler
  %texel0 = nir.tex sample %image0 sampler %sampler0 coord(%uv : vector<2xf32>) lod(%lod : f32) : !image -> vector<4xi32>
  %slot0 = nir.const 0 : i32
  nir.call @put(%slot0, %texel0) : (i32, vector<4xi32>) -> ()

  %map1 = nir.var set 0 binding 1 : !combined
  %image1 = nir.load %map1 : !combined -> !image
  %sampler1 = nir.load %map1 : !combined -> !nir.sampler
  %texel1 = nir.tex sample %image1 sampler %sampler1 coord(%uv : vector<2xf32>) lod(%lod : f32) : !image -> vector<4xi32>
  %slot1 = nir.const 1 : i32
  nir.call @put(%slot1, %texel1) : (i32, vector<4xi32>) -> ()

  %map2 = nir.var set 0 binding 2 : !combined
  %image2 = nir.load %map2 : !combined -> !image
  %sampler2 = nir.load %map2 : !combined -> !nir.sampler
  %texel2 = nir.tex sample %image2 sampler %sampler2 coord(%uv : vector<2xf32>) lod(%lod : f32) : !image -> vector<4xi32>
  %slot2 = nir.const 2 : i32
  nir.call @put(%slot2, %texel2) : (i32, vector<4xi32>) -> ()

  %map3 = nir.var set 0 binding 3 : !combined
  %image3 = nir.load %map3 : !combined -> !image
  %sampler3 = nir.load %map3 : !combined -> !nir.sampler
  %texel3 = nir.tex sample %image3 sampler %sampler3 coord(%uv : vector<2xf32>) lod(%lod : f32) : !image -> vector<4xi32>
  %slot3 = nir.const 3 : i32
  nir.call @put(%slot3, %texel3) : (i32, vector<4xi32>) -> ()
  nir.return
}
