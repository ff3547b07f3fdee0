// RUN: tepui-opt %s --cl-lower-samplers --nir-optimize | sed 's/\\22/"/g' | FileCheck %s

// CHECK: "id":0,"kind":"sampler","name":"given"
// CHECK-SAME: "id":1,"kind":"sampler","name":"open"
// CHECK-SAME: "literal_samplers":[{"id":2,"state":39}]
// CHECK-SAME: "num_samplers":3
nir.shader kernel "k" attributes {cl.launch = {samplers = {"1" = 34}}} {
  %image = nir.argument 0 size 8 align 8 flags(read) : !nir.image<d1, f32>
  %given = nir.argument 1 "given" size 8 align 8 : !nir.sampler
  %open = nir.argument 2 "open" size 8 align 8 : !nir.sampler
  // CHECK: %x = nir.argument
  %x = nir.argument 3 "x" size 4 align 4 : f32
  %lod = nir.const 0.0 : f32

  // Equal literals are one sampler, and normalized coordinates stay as they are.
  // CHECK: nir.tex sample %{{.*}} sampler %[[LITERAL:.*]] coord(%x : f32)
  %first = nir.const_sampler repeat flags(normalized|linear)
  %a = nir.tex sample %image sampler %first coord(%x : f32) lod(%lod : f32) : !nir.image<d1, f32> -> vector<4xf32>
  // CHECK: nir.tex sample %{{.*}} sampler %[[LITERAL]]
  %second = nir.const_sampler repeat flags(normalized|linear)
  %y = nir.extract %a[0] : vector<4xf32>
  %b = nir.tex sample %image sampler %second coord(%y : f32) lod(%lod : f32) : !nir.image<d1, f32> -> vector<4xf32>

  // A linear filter does not floor.
  // CHECK-NOT: nir.ffloor
  // CHECK: %[[SCALED:.*]] = nir.fdiv %x,
  // CHECK: nir.tex sample %{{.*}} coord(%[[SCALED]] : f32)
  %c = nir.tex sample %image sampler %given coord(%x : f32) lod(%lod : f32) : !nir.image<d1, f32> -> vector<4xf32>

  // CHECK: nir.load_mem ubo({{.*}}) [12 +
  // CHECK: %[[CHOSEN:.*]] = nir.select %{{.*}}, %x, %{{.*}}
  // CHECK: nir.tex sample
  %d = nir.tex sample %image sampler %open coord(%x : f32) lod(%lod : f32) : !nir.image<d1, f32> -> vector<4xf32>

  // CHECK: nir.imax
  // CHECK: %[[TEXEL:.*]] = nir.imin
  // CHECK: nir.tex fetch %{{.*}} coord(%[[TEXEL]] : i32)
  %nearest = nir.const_sampler clamp_to_edge
  %e = nir.tex sample %image sampler %nearest coord(%x : f32) lod(%lod : f32) : !nir.image<d1, f32> -> vector<4xf32>
  %status = nir.printf ""(%b, %c, %d, %e : vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xf32>)
  nir.return
}
