// RUN: tepui-opt --dxil-lower-int-samplers %s | FileCheck %s

!image = !nir.image<d2, ui32>
!combined = !nir.ptr<!nir.sampled_image<!image>, handle>

nir.shader fragment "main" attributes {dxil.options = #dxil.options<
    samplers = [<binding = 2, wrap = [repeat, border, repeat], border = [7, 7, 7, 7]>]>} {
  %zero = nir.const 0 : i32
  %known = nir.var binding 2 : !combined
  %unknown = nir.var binding 3 : !combined
  %out = nir.var location 0 : !nir.ptr<vector<4xi32>, output>
  %uv = nir.system_value point_coord : vector<2xf32>
  %image = nir.descriptor %known[%zero] : !combined -> !image
  %sampler = nir.descriptor %known[%zero] : !combined -> !nir.sampler
  // CHECK: nir.tex query_lod
  // CHECK: nir.tex levels
  // CHECK: nir.tex size
  // CHECK: nir.imod
  // CHECK: nir.uge
  // CHECK: nir.tex fetch
  // CHECK-COUNT-4: nir.select
  %a = nir.tex sample %image sampler %sampler coord(%uv : vector<2xf32>) : !image -> vector<4xi32>
  nir.store %out, %a : !nir.ptr<vector<4xi32>, output>
  // CHECK: nir.tex sample
  %other = nir.descriptor %unknown[%zero] : !combined -> !nir.sampler
  %b = nir.tex sample %image sampler %other coord(%uv : vector<2xf32>) : !image -> vector<4xi32>
  nir.store %out, %b : !nir.ptr<vector<4xi32>, output>
  nir.return
}
