// What a shader may not hold: ops, types, variables, and accesses that do not suit them.

// RUN: tepui-opt %s --split-input-file --verify-diagnostics

nir.shader fragment "main" {
  // expected-error @+1 {{cannot stand in a nir.shader}}
  %c = arith.constant 0 : i32
  nir.return
}

// -----

nir.shader fragment "main" {
  // expected-error @+1 {{cannot stand in a nir.shader}}
  nir.shader vertex "inner" {
    nir.return
  }
  nir.return
}

// -----

nir.shader fragment "main" {
  nir.scope {
    // expected-error @+1 {{must stand at the top of its shader}}
    %c = nir.spec_const 0 = 1 : i32
    nir.yield
  }
  nir.return
}

// -----

nir.shader fragment "main" {
  // expected-error @+1 {{has more bits than its type}}
  %c = "nir.spec_const"() <{id = 0, bits = 256}> : () -> i8
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.const 0 : i32
  // expected-error @+1 {{needs an integer, and a positive number of its own}}
  nir.spec_length 0 = %i : i32
  nir.return
}

// -----

nir.shader fragment "main" {
  // expected-error @+1 {{needs a nir.spec_length with the number 1}}
  %v = nir.var : !nir.ptr<!nir.array<spec 1 x f32>, private>
  nir.return
}

// -----

nir.shader fragment "main" {
  // expected-error @+1 {{has a value of type 'index', which nir lacks}}
  nir.func @f(%x: index) {
    nir.return
  }
  nir.return
}

// -----

nir.shader fragment "main" {
  // expected-error @+1 {{returns a type that cannot be a value}}
  nir.func @f() -> index {
    nir.unreachable
  }
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.const 0 : i32
  // expected-error @+1 {{must take or give a pointer}}
  %p = nir.ptr_cast %i : i32 to i64
  nir.return
}

// -----

// expected-error @+1 {{cannot stand in a graph region}}
%v = nir.vec %v[1], %v[0] : vector<2xf32>

// -----

// expected-error @+1 {{there is no d3 image with the flags arrayed}}
!bad = !nir.image<d3, f32, arrayed>

// -----

nir.shader fragment "main" {
  // expected-error @+1 {{cannot keep '!nir.sampler' in input memory}}
  %v = nir.var : !nir.ptr<!nir.sampler, input>
  nir.return
}

// -----

nir.shader fragment "main" {
  // expected-error @+1 {{cannot keep 'f32' in handle memory}}
  %v = nir.var : !nir.ptr<f32, handle>
  nir.return
}

// -----

nir.shader fragment "main" {
  // expected-error @+1 {{must be an input or an output to be built in}}
  %v = nir.var builtin point_size : !nir.ptr<f32, private>
  nir.return
}

// -----

nir.shader fragment "main" {
  // expected-error @+1 {{must be an array of 32-bit scalars to be compact}}
  %v = nir.var flags(compact) : !nir.ptr<!nir.array<2 x f64>, output>
  nir.return
}

// -----

nir.shader fragment "main" {
  // expected-error @+1 {{cannot be the built-in frag_depth with the type 'i32'}}
  %v = nir.var builtin frag_depth : !nir.ptr<i32, output>
  nir.return
}

// -----

nir.shader fragment "main" {
  // expected-error @+1 {{cannot list initial values for handles or an array of unknown length}}
  %v = nir.var init [1] : !nir.ptr<!nir.struct<i32, !nir.array<? x i32>>, private>
  nir.return
}

// -----

nir.shader fragment "main" {
  // expected-error @+1 {{has an initial value with more bits than its type}}
  %v = nir.var init [256] : !nir.ptr<i8, private>
  nir.return
}

// -----

nir.shader fragment "main" {
  // expected-error @+1 {{needs a power of two as its alignment}}
  %v = nir.var align 3 : !nir.ptr<i8, private>
  nir.return
}

// -----

nir.shader fragment "main" {
  nir.scope {
    // expected-error @+1 {{must stand at the top of its shader}}
    %v = nir.var location 0 : !nir.ptr<f32, output>
    nir.yield
  }
  nir.return
}

// -----

nir.shader fragment "main" {
  %v = nir.var : !nir.ptr<f32, private>
  // expected-error @+1 {{needs an index}}
  %p = nir.deref %v[] : (!nir.ptr<f32, private>) -> !nir.ptr<f32, private>
  nir.return
}

// -----

nir.shader fragment "main" {
  %v = nir.var : !nir.ptr<f32, private>
  // expected-error @+1 {{needs a power of two as its alignment}}
  %x = nir.load %v align 3 : !nir.ptr<f32, private>
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.const 0 : i32
  %v = nir.var : !nir.ptr<f32, private>
  // expected-error @+1 {{must name an input, an output or a loose uniform}}
  %x = nir.load_io direct %v[0 + %i] : !nir.ptr<f32, private> -> f32
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.const 0 : i32
  %v = nir.var location 0 : !nir.ptr<f32, input>
  // expected-error @+1 {{takes a vertex if, and only if, the variable is per-vertex}}
  %x = nir.load_io vertex(%i : i32) %v[0 + %i] : !nir.ptr<f32, input> -> f32
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.const 0 : i32
  %v = nir.var binding 0 : !nir.ptr<!nir.struct<i32 at 0>, ubo>
  %b = nir.descriptor %v[%i] : !nir.ptr<!nir.struct<i32 at 0>, ubo> -> !nir.buffer
  // expected-error @+1 {{has a buffer of ubo memory}}
  nir.store_mem ssbo(%b : !nir.buffer)[0 + %i : i32] align 4, %i : i32
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.const 0 : i32
  %f = nir.const 0.0 : f32
  %image = nir.undef : !nir.image<buffer, f32>
  %s = nir.undef : !nir.sampler
  // expected-error @+1 {{cannot apply sample to}}
  %t = nir.tex sample %image sampler %s coord(%f : f32) : !nir.image<buffer, f32> -> vector<4xf32>
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.const 0 : i32
  %f = nir.const 0.0 : f32
  %image = nir.undef : !nir.image<d1, f32>
  %s = nir.undef : !nir.sampler
  // expected-error @+1 {{cannot take projector with this image and these operands}}
  %t = nir.tex fetch %image coord(%i : i32) projector %f : !nir.image<d1, f32> -> vector<4xf32>
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.const 0 : i32
  %f = nir.const 0.0 : f32
  %image = nir.undef : !nir.image<d1, f32>
  %s = nir.undef : !nir.sampler
  // expected-error @+1 {{reads no texel, so it has no residency}}
  %t:2 = nir.tex levels %image : !nir.image<d1, f32> -> i32, i32
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.const 0 : i32
  %f = nir.const 0.0 : f32
  %image = nir.undef : !nir.image<subpass, si32, storage>
  %s = nir.undef : !nir.sampler
  %at = nir.vec %i, %i : i32
  // expected-error @+1 {{cannot write an input attachment}}
  %t = nir.image_atomic load %image[%at] : !nir.image<subpass, si32, storage>, vector<2xi32> -> i32
  nir.return
}
