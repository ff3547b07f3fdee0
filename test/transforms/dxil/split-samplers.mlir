// RUN: tepui-opt --dxil-split-samplers %s | FileCheck %s

!image = !nir.image<d1, f32>
!combined = !nir.ptr<!nir.array<4 x !nir.sampled_image<!image>>, handle>

nir.shader fragment "main" {
  %one = nir.const 1 : i32
  %x = nir.const 0.5 : f32
  // CHECK: nir.var set 1 binding 2 {dxil.comparison} : !nir.ptr<!nir.array<4 x !nir.sampler>, handle>
  // CHECK-NEXT: nir.var set 1 binding 2 : !nir.ptr<!nir.array<4 x !nir.image<d1, f32>>, handle>
  // CHECK-NEXT: nir.var set 1 binding 2 : !nir.ptr<!nir.array<4 x !nir.sampler>, handle>
  // CHECK-NOT: sampled_image
  %both = nir.var set 1 binding 2 : !combined
  %out = nir.var location 0 : !nir.ptr<vector<4xf32>, output>
  %image = nir.descriptor %both[%one] : !combined -> !image
  %sampler = nir.descriptor %both[%one] : !combined -> !nir.sampler
  %lit = nir.tex sample %image sampler %sampler coord(%x : f32) comparator %x : !image -> f32
  %color = nir.tex sample %image sampler %sampler coord(%lit : f32) : !image -> vector<4xf32>
  nir.store %out, %color : !nir.ptr<vector<4xf32>, output>
  nir.return
}
