// RUN: tepui-opt --split-input-file --verify-diagnostics --convert-nir-to-dxil %s

nir.shader fragment "main" {
  %zero = nir.const 0 : i32
  %out = nir.var location 0 : !nir.ptr<i32, output>
  %id = nir.system_value sample_id : i32
  // expected-error @below {{DXIL cannot express this operation (nir.isign)}}
  %x = nir.isign %id : i32
  nir.store_io %out[0 + %zero], %x : !nir.ptr<i32, output>, i32
  nir.return
}

// -----

nir.shader fragment "main" {
  %zero = nir.const 0 : i32
  %out = nir.var location 0 : !nir.ptr<i32, output>
  %id = nir.system_value sample_id : i32
  %b = nir.u2u %id : (i32) -> i8
  // expected-error @below {{arithmetic on vectors or 8-bit values}}
  %x = nir.u2u %b : (i8) -> i32
  nir.store_io %out[0 + %zero], %x : !nir.ptr<i32, output>, i32
  nir.return
}

// -----

nir.shader fragment "main" {
  %zero = nir.const 0 : i32
  %out = nir.var location 0 : !nir.ptr<i32, output>
  %d = nir.const 2.0 : f64
  // expected-error @below {{this arithmetic at this width}}
  %r = nir.fsqrt %d : f64
  %x = nir.f2i %r : (f64) -> i32
  nir.store_io %out[0 + %zero], %x : !nir.ptr<i32, output>, i32
  nir.return
}

// -----

nir.shader fragment "main" {
  %zero = nir.const 0 : i32
  %out = nir.var location 0 : !nir.ptr<i32, output>
  %id = nir.system_value sample_id : i32
  // expected-error @below {{this subgroup scan}}
  %x = nir.scan inclusive umin %id : i32
  nir.store_io %out[0 + %zero], %x : !nir.ptr<i32, output>, i32
  nir.return
}

// -----

nir.shader fragment "main" {
  %c = nir.const true
  // expected-error @below {{a discard that ends the invocation}}
  nir.discard terminate if %c
  nir.return
}

// -----

nir.shader fragment "main" {
  // expected-error @below {{a merge of 'vector<2xf32>' values}}
  %v = nir.scope -> vector<2xf32> {
    %u = nir.undef : vector<2xf32>
    nir.yield %u : vector<2xf32>
  }
  nir.return
}

// -----

nir.shader fragment "main" {
  // expected-error @below {{a function that is not inlined}}
  nir.func @f() {
    nir.return
  }
  nir.return
}

// -----

nir.shader vertex "main" {
  %zero = nir.const 0 : i32
  %out = nir.var location 0 : !nir.ptr<i32, output>
  // expected-error @below {{no system value local_index in a vertex shader}}
  %x = nir.system_value local_index : i32
  nir.store_io %out[0 + %zero], %x : !nir.ptr<i32, output>, i32
  nir.return
}

// -----

nir.shader vertex "main" {
  %c = nir.const true
  // expected-error @below {{DXIL has no Discard in a vertex shader}}
  nir.discard demote if %c
  nir.return
}

// -----

// expected-error @below {{post-depth coverage}}
nir.shader fragment "main" flags(post_depth_coverage) {
  nir.return
}

// -----

nir.shader fragment "main" attributes {dxil.options = #dxil.options<model = "6.0">} {
  %zero = nir.const 0 : i32
  %out = nir.var location 0 : !nir.ptr<i32, output>
  // expected-error @below {{ViewID needs shader model 6.1, not 6.0}}
  %x = nir.system_value view_index : i32
  nir.store_io %out[0 + %zero], %x : !nir.ptr<i32, output>, i32
  nir.return
}

// -----

nir.shader compute "main" group_size [1, 1, 1] {
  %zero = nir.const 0 : i32
  // expected-error @below {{the resource 'lost' has no binding}}
  %v = nir.var "lost" : !nir.ptr<!nir.struct<i32 at 0>, ssbo>
  %b = nir.descriptor %v[%zero] : !nir.ptr<!nir.struct<i32 at 0>, ssbo> -> !nir.buffer
  nir.return
}

// -----

nir.shader compute "main" group_size [1, 1, 1] {
  %zero = nir.const 0 : i32
  // expected-error @below {{the array 'far' needs a set below 4000}}
  %v = nir.var "far" binding 10000 : !nir.ptr<!nir.array<2 x !nir.struct<i32 at 0>>, ssbo>
  %b = nir.descriptor %v[%zero] : !nir.ptr<!nir.array<2 x !nir.struct<i32 at 0>>, ssbo> -> !nir.buffer
  nir.return
}

// -----

nir.shader compute "main" group_size [1, 1, 1] {
  %zero = nir.const 0 : i32
  %b = nir.undef : !nir.buffer
  // expected-error @below {{a store to this memory}}
  nir.store_mem ssbo(%b : !nir.buffer)[0 + %zero : i32] align 4, %zero : i32
  nir.return
}

// -----

nir.shader vertex "main" {
  %zero = nir.const 0 : i32
  %out = nir.var location 0 : !nir.ptr<i32, output>
  %av = nir.var "block" set 30 binding 0 : !nir.ptr<!nir.struct<i32 at 0>, ubo>
  // expected-error @below {{both need register b0 of space 30}}
  %bv = nir.var : !nir.ptr<!nir.struct<i32 at 0>, push_constant>
  %a = nir.descriptor %av[%zero] : !nir.ptr<!nir.struct<i32 at 0>, ubo> -> !nir.buffer
  %ax = nir.load_mem ubo(%a : !nir.buffer)[0 + %zero : i32] align 16 : i32
  nir.store_io %out[0 + %zero], %ax : !nir.ptr<i32, output>, i32
  %b = nir.descriptor %bv[%zero] : !nir.ptr<!nir.struct<i32 at 0>, push_constant> -> !nir.buffer
  %bx = nir.load_mem push_constant(%b : !nir.buffer)[0 + %zero : i32] align 16 : i32
  nir.store_io %out[0 + %zero], %bx : !nir.ptr<i32, output>, i32
  nir.return
}

// -----

nir.shader vertex "main" {
  %zero = nir.const 0 : i32
  %out = nir.var location 0 : !nir.ptr<i32, output>
  %av = nir.var binding 0 : !nir.ptr<!nir.struct<i32 at 0>, ubo>
  %a = nir.descriptor %av[%zero] : !nir.ptr<!nir.struct<i32 at 0>, ubo> -> !nir.buffer
  // expected-error @below {{a constant buffer load that is not a row}}
  %ax = nir.load_mem ubo(%a : !nir.buffer)[0 + %zero : i32] align 4 : i32
  nir.store_io %out[0 + %zero], %ax : !nir.ptr<i32, output>, i32
  nir.return
}

// -----

nir.shader compute "main" group_size [1, 1, 1] {
  %zero = nir.const 0 : i32
  // expected-error @below {{not a flat array}}
  %v = nir.var : !nir.ptr<i32, shared>
  nir.store %v, %zero : !nir.ptr<i32, shared>
  nir.return
}

// -----

nir.shader compute "main" group_size [1, 1, 1] {
  %zero = nir.const 0 : i32
  // expected-error @below {{an initial value of a changing array}}
  %v = nir.var flags(zeroed) : !nir.ptr<!nir.array<2 x i32>, private>
  %p = nir.deref %v[%zero] : (!nir.ptr<!nir.array<2 x i32>, private>, i32) -> !nir.ptr<i32, private>
  nir.store %p, %zero : !nir.ptr<i32, private>
  nir.return
}

// -----

nir.shader compute "main" group_size [1, 1, 1] {
  %zero = nir.const 0 : i32
  // expected-error @below {{exceed the limit of 16777216 for DXIL}}
  %v = nir.var : !nir.ptr<!nir.array<20000000 x i32>, private>
  %p = nir.deref %v[%zero] : (!nir.ptr<!nir.array<20000000 x i32>, private>, i32) -> !nir.ptr<i32, private>
  nir.store %p, %zero : !nir.ptr<i32, private>
  nir.return
}

// -----

nir.shader compute "main" group_size [1, 1, 1] {
  %zero = nir.const 0 : i32
  %p = nir.undef : !nir.ptr<i32, global>
  // expected-error @below {{a pointer of unknown origin}}
  nir.store %p, %zero : !nir.ptr<i32, global>
  nir.return
}

// -----

nir.shader fragment "main" {
  %zero = nir.const 0 : i32
  %out = nir.var location 0 : !nir.ptr<i32, output>
  // expected-error @below {{a load of an output}}
  %x = nir.load_io direct %out[0 + %zero] : !nir.ptr<i32, output> -> i32
  nir.store_io %out[0 + %zero], %x : !nir.ptr<i32, output>, i32
  nir.return
}

// -----

nir.shader fragment "main" {
  %id = nir.system_value sample_id : i32
  %out = nir.var location 0 : !nir.ptr<!nir.array<2 x i32>, output>
  // expected-error @below {{into colour outputs}}
  nir.store_io %out[0 + %id], %id : !nir.ptr<!nir.array<2 x i32>, output>, i32
  nir.return
}

// -----

nir.shader fragment "main" {
  %zero = nir.const 0 : i32
  %out = nir.var location 0 : !nir.ptr<i32, output>
  %id = nir.system_value sample_id : i32
  %in = nir.var location 0 flags(per_vertex) : !nir.ptr<!nir.array<3 x i32>, input>
  // expected-error @below {{into a triangle's vertices}}
  %x = nir.load_io vertex(%id : i32) %in[0 + %zero] : !nir.ptr<!nir.array<3 x i32>, input> -> i32
  nir.store_io %out[0 + %zero], %x : !nir.ptr<i32, output>, i32
  nir.return
}

// -----

// expected-error @below {{needs dxil-split-hull first}}
nir.shader tess_control "main" input isolines vertices 2 attributes {dxil.options = #dxil.options<patch_control_points = 2>} {
  dxil.element <signature = patch, semantic = SV_TessFactor, column = 3, rows = 2>
  nir.return
}

// -----

nir.shader compute "main" group_size [1, 1, 1] {
  %zero = nir.const 0 : i32
  %xy = nir.vec %zero, %zero : i32
  %v = nir.var binding 0 : !nir.ptr<!nir.image<d2, ui32, multisampled|storage format r32ui>, handle>
  %i = nir.descriptor %v[%zero] : !nir.ptr<!nir.image<d2, ui32, multisampled|storage format r32ui>, handle> -> !nir.image<d2, ui32, multisampled|storage format r32ui>
  // expected-error @below {{an atomic on a multisampled image}}
  %x = nir.image_atomic iadd %i[%xy] sample %zero (%zero : i32) : !nir.image<d2, ui32, multisampled|storage format r32ui>, vector<2xi32> -> i32
  nir.return
}

// -----

nir.shader vertex "main" {
  %zero = nir.const 0 : i32
  %out = nir.var location 0 : !nir.ptr<i32, output>
  %i = nir.undef : !nir.image<d1, si32>
  // expected-error @below {{a choice between images or samplers}}
  %x = nir.tex levels %i : !nir.image<d1, si32> -> i32
  nir.store_io %out[0 + %zero], %x : !nir.ptr<i32, output>, i32
  nir.return
}

// -----

nir.shader fragment "main" {
  %zero = nir.const 0 : i32
  %out = nir.var location 0 : !nir.ptr<i32, output>
  %id = nir.system_value sample_id : i32
  %d = nir.u2f %id : (i32) -> f64
  // expected-error @below {{a derivative of a double}}
  %r = nir.derivative x %d : f64
  %x = nir.f2i %r : (f64) -> i32
  nir.store_io %out[0 + %zero], %x : !nir.ptr<i32, output>, i32
  nir.return
}

// -----

nir.shader fragment "main" {
  %zero = nir.const 0 : i32
  %out = nir.var location 0 : !nir.ptr<i32, output>
  %b = nir.const 1 : i8
  %v = nir.vec %b, %b, %b, %b : i8
  // expected-error @below {{a bit cast of 8-bit values}}
  %x = nir.bitcast %v : (vector<4xi8>) -> i32
  nir.store_io %out[0 + %zero], %x : !nir.ptr<i32, output>, i32
  nir.return
}

// -----

nir.shader fragment "main" {
  // expected-error @below {{an 8-bit constant}}
  %b = nir.const 1 : i8
  nir.switch %b : i8
  default {
    nir.yield
  }
  nir.return
}

// -----

nir.shader fragment "main" {
  %b = nir.const 1 : i8
  // expected-error @below {{an 8-bit subgroup operation}}
  %c = nir.subgroup all_equal(%b) : (i8) -> i1
  nir.discard demote if %c
  nir.return
}

// -----

nir.shader fragment "main" {
  %zero = nir.const 0 : i32
  %b = nir.const 1 : i8
  %out = nir.var location 0 : !nir.ptr<i8, output>
  // expected-error @below {{an 8-bit output}}
  nir.store_io %out[0 + %zero], %b : !nir.ptr<i8, output>, i8
  nir.return
}

// -----

nir.shader fragment "main" {
  %zero = nir.const 0 : i32
  %one = nir.const 1.0 : f32
  %uv = nir.vec %one, %one : f32
  %out = nir.var location 0 : !nir.ptr<vector<4xf32>, output>
  %v = nir.var binding 0 : !nir.ptr<!nir.sampled_image<!nir.image<d2, f32>>, handle>
  %i = nir.descriptor %v[%zero] : !nir.ptr<!nir.sampled_image<!nir.image<d2, f32>>, handle> -> !nir.image<d2, f32>
  %s = nir.descriptor %v[%zero] : !nir.ptr<!nir.sampled_image<!nir.image<d2, f32>>, handle> -> !nir.sampler
  // expected-error @below {{a projector or four gather offsets}}
  %x = nir.tex sample %i sampler %s coord(%uv : vector<2xf32>) projector %one : !nir.image<d2, f32> -> vector<4xf32>
  nir.store_io %out[0 + %zero], %x : !nir.ptr<vector<4xf32>, output>, vector<4xf32>
  nir.return
}

// -----

nir.shader fragment "main" {
  %zero = nir.const 0 : i32
  %one = nir.const 1.0 : f32
  %uv = nir.vec %one, %one : f32
  %out = nir.var location 0 : !nir.ptr<vector<4xf32>, output>
  %v = nir.var binding 0 : !nir.ptr<!nir.sampled_image<!nir.image<d2, f32>>, handle>
  %i = nir.descriptor %v[%zero] : !nir.ptr<!nir.sampled_image<!nir.image<d2, f32>>, handle> -> !nir.image<d2, f32>
  %s = nir.descriptor %v[%zero] : !nir.ptr<!nir.sampled_image<!nir.image<d2, f32>>, handle> -> !nir.sampler
  // expected-error @below {{a gather from a chosen level}}
  %x = nir.tex gather %i sampler %s coord(%uv : vector<2xf32>) lod(%one : f32) : !nir.image<d2, f32> -> vector<4xf32>
  nir.store_io %out[0 + %zero], %x : !nir.ptr<vector<4xf32>, output>, vector<4xf32>
  nir.return
}

// -----

nir.shader vertex "main" {
  %zero = nir.const 0 : i32
  %xy = nir.vec %zero, %zero : i32
  %i = nir.undef : !nir.image<subpass, f32, storage>
  // expected-error @below {{only a fragment shader has input attachments}}
  %x = nir.image_load %i[%xy] : !nir.image<subpass, f32, storage>, vector<2xi32> -> vector<4xf32>
  nir.return
}

// -----

nir.shader vertex "main" {
  %zero = nir.const 0 : i32
  %out = nir.var location 0 : !nir.ptr<i32, output>
  %b = nir.undef : !nir.buffer
  // expected-error @below {{a load from this memory}}
  %x = nir.load_mem ssbo(%b : !nir.buffer)[0 + %zero : i32] align 4 : i32
  nir.store_io %out[0 + %zero], %x : !nir.ptr<i32, output>, i32
  nir.return
}

// -----

nir.shader vertex "main" {
  %zero = nir.const 0 : i32
  %out = nir.var location 0 : !nir.ptr<i32, output>
  %b = nir.undef : !nir.buffer
  // expected-error @below {{a choice between buffers}}
  %x = nir.buffer_size %b
  nir.store_io %out[0 + %zero], %x : !nir.ptr<i32, output>, i32
  nir.return
}

// -----

nir.shader compute "main" group_size [1, 1, 1] {
  %zero = nir.const 0 : i32
  %b = nir.undef : !nir.buffer
  // expected-error @below {{an atomic on this memory}}
  %x = nir.atomic_mem iadd ssbo(%b : !nir.buffer)[%zero : i32] (%zero : i32) : i32
  nir.return
}

// -----

nir.shader compute "main" group_size [1, 1, 1] {
  %zero = nir.const 0 : i32
  %v = nir.var binding 0 : !nir.ptr<!nir.struct<i32 at 0>, ssbo>
  %b = nir.descriptor %v[%zero] : !nir.ptr<!nir.struct<i32 at 0>, ssbo> -> !nir.buffer
  // expected-error @below {{an atomic of this type}}
  %x = nir.atomic_mem load ssbo(%b : !nir.buffer)[%zero : i32] : i32
  nir.return
}

// -----

nir.shader compute "main" group_size [1, 1, 1] {
  %zero = nir.const 0 : i32
  // expected-error @below {{an atomic of this type on this memory}}
  %x = nir.atomic_mem iadd scratch[%zero : i32] (%zero : i32) : i32
  nir.return
}

// -----

nir.shader tess_control "main" input isolines vertices 2 attributes {dxil.options = #dxil.options<patch_control_points = 2>} {
  dxil.element <signature = patch, semantic = SV_TessFactor, column = 3, rows = 2>
  %zero = nir.const 0 : i32
  %out = nir.var location 0 flags(patch) : !nir.ptr<i32, output>
  // expected-error @below {{a store to an output in this part of a hull shader}}
  nir.store_io %out[0 + %zero], %zero : !nir.ptr<i32, output>, i32
  nir.barrier execution(workgroup)
  nir.return
}

// -----

nir.shader tess_control "main" input isolines vertices 2 attributes {dxil.options = #dxil.options<patch_control_points = 2>} {
  dxil.element <signature = patch, semantic = SV_TessFactor, column = 3, rows = 2>
  %zero = nir.const 0 : i32
  %out = nir.var location 0 flags(patch) : !nir.ptr<i32, output>
  %x = nir.scope -> i32 {
    nir.yield %zero : i32
  }
  nir.barrier execution(workgroup)
  // expected-error @below {{uses a control point's value}}
  nir.store_io %out[0 + %zero], %x : !nir.ptr<i32, output>, i32
  nir.return
}
