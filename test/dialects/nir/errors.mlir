// Every rule of the verifier, and what it says.

// RUN: tepui-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{'index' cannot be kept in memory}}
!bad = !nir.array<2 x index>

// -----

// expected-error @+1 {{a matrix has two to four columns of floats}}
!bad = !nir.matrix<5 x vector<2xf32>>

// -----

// expected-error @+1 {{either every member has an offset or none has}}
!bad = !nir.struct<i32 at 0, i32>

// -----

// expected-error @+1 {{a texel is a float, or a signed or unsigned integer}}
!bad = !nir.image<d2, i32>

// -----

// expected-error @+1 {{needs three positive numbers as its group size}}
nir.shader compute "main" group_size [8, 0, 1] {
  nir.return
}

// -----

nir.shader fragment "main" {
  // expected-error @+1 {{has arguments that differ from its type}}
  "nir.func"() <{sym_name = "f", type = (i32) -> ()}> ({
    nir.return
  }) : () -> ()
  nir.return
}

// -----

nir.shader fragment "main" {
  // expected-error @+1 {{names no function of this shader}}
  nir.call @missing() : () -> ()
  nir.return
}

// -----

nir.shader fragment "main" {
  nir.func @f() {
    nir.return
  }
  // expected-error @+1 {{does not match the function's type}}
  %r = nir.call @f() : () -> i32
  nir.return
}

// -----

nir.shader fragment "main" {
  // expected-error @+1 {{comes before the function that it calls}}
  nir.call @f() : () -> ()
  nir.func @f() {
    nir.return
  }
  nir.return
}

// -----

nir.shader fragment "main" {
  // expected-error @+1 {{cannot have block arguments}}
  "nir.scope"() ({
  ^entry(%x: i32):
    nir.yield
  }) : () -> ()
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  // expected-error @+1 {{needs a default, and labels in the order of their cases}}
  "nir.switch"(%i) <{labels = array<i64: 1>, targets = array<i32: 0>}> ({
    nir.yield
  }) : (i32) -> ()
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  // expected-error @+1 {{has a label twice}}
  nir.switch %i : i32 case [1, 1] { nir.yield } default { nir.yield }
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i8
  // expected-error @+1 {{has a label that its selector cannot hold: 256}}
  nir.switch %i : i8 case [256] { nir.yield } default { nir.yield }
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  // expected-error @+1 {{needs an initial value for each argument of its body}}
  "nir.loop"(%i) ({ nir.break 1 }, { nir.break 1 }) : (i32) -> ()
  nir.return
}

// -----

nir.shader fragment "main" {
  // expected-error @+1 {{has a value of type 'index', which nir lacks}}
  nir.loop { nir.break 1 } continue (%x: index) { nir.yield }
  nir.return
}

// -----

nir.shader fragment "main" {
  %r = nir.scope -> i32 {
    // expected-error @+1 {{must pass ('i32')}}
    nir.yield
  }
  nir.return
}

// -----

nir.shader fragment "main" {
  // expected-error @+1 {{must end a region of an if, switch, scope or loop}}
  nir.yield
}

// -----

nir.shader fragment "main" {
  nir.scope {
    // expected-error @+1 {{leaves more levels than enclose it}}
    nir.break 2
  }
  nir.return
}

// -----

nir.shader fragment "main" {
  nir.loop {
    nir.yield
  } continue {
    // expected-error @+1 {{must be in the body of the loop at its level}}
    nir.continue 1
  }
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  // expected-error @+1 {{must pass ()}}
  nir.return %i : i32
}

// -----

nir.shader fragment "main" {
  // expected-error @+1 {{expected a scalar}}
  %c = nir.const "one"
  nir.return
}

// -----

nir.shader fragment "main" {
  // expected-error @+1 {{has more bits than its type}}
  %c = "nir.const"() <{bits = 256 : i64}> : () -> i8
  nir.return
}

// -----

nir.shader fragment "main" {
  // expected-error @+1 {{expected a 32-bit number}}
  "nir.emit_vertex"() <{stream = 4294967296 : i64}> : () -> ()
  nir.return
}

// -----

nir.shader fragment "main" {
  %v = nir.undef : vector<2xf32>
  // expected-error @+1 {{a vector has at most 16 components}}
  %r = nir.vec %v[16], %v[0] : vector<2xf32>
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  // expected-error @+1 {{expected scalars or vectors}}
  %r = nir.vec %i, %i : index
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  // expected-error @+1 {{takes one operand for each component of a vector}}
  %r = nir.vec %i : i32
  nir.return
}

// -----

nir.shader fragment "main" {
  %v = nir.undef : vector<2xf32>
  // expected-error @+1 {{cannot take component 1}}
  %r = nir.vec %v[0], %v[2] : vector<2xf32>
  nir.return
}

// -----

nir.shader fragment "main" {
  %v = nir.undef : vector<2xf32>
  // expected-error @+1 {{has no such component}}
  %r = nir.extract %v[2] : vector<2xf32>
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  // expected-error @+1 {{unknown flag 'fast'}}
  %r = nir.iadd fast %i, %i : i32
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  // expected-error @+1 {{takes 2 operands}}
  %r = nir.iadd %i : i32
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  // expected-error @+1 {{cannot take 'i32' as operand 0}}
  %r = nir.fneg %i : i32
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  // expected-error @+1 {{cannot give 'i32'}}
  %r = nir.ieq %i, %i : i32
  nir.return
}

// -----

nir.shader fragment "main" {
  %v = nir.undef : vector<2xf32>
  %w = nir.undef : vector<3xf32>
  // expected-error @+1 {{takes operands of one type}}
  %r = nir.fdot %v, %w : (vector<2xf32>, vector<3xf32>) -> f32
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  // expected-error @+1 {{must keep the number of bits, and cannot cast booleans}}
  %r = nir.bitcast %i : (i32) -> f64
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  // expected-error @+1 {{is not a conversion, so it cannot round or saturate}}
  %r = nir.ineg saturate %i : i32
  nir.return
}

// -----

nir.shader fragment "main" {
  // expected-error @+1 {{needs 1 initial values}}
  %v = nir.var init [1, 2] : !nir.ptr<i32, private>
  nir.return
}

// -----

nir.shader fragment "main" {
  // expected-error @+1 {{must be an array to be per-vertex or compact}}
  %v = nir.var flags(compact) : !nir.ptr<f32, input>
  nir.return
}

// -----

nir.shader fragment "main" {
  // expected-error @+1 {{cannot start beyond the fourth component}}
  %v = nir.var component 4 : !nir.ptr<f32, input>
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  %p = nir.undef : !nir.ptr<!nir.struct<i32>, private>
  // expected-error @+1 {{has an index that selects nothing}}
  %q = nir.deref %p[%i] : (!nir.ptr<!nir.struct<i32>, private>, i32) -> !nir.ptr<i32, private>
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  %p = nir.undef : !nir.ptr<vector<2xf32>, private>
  // expected-error @+1 {{must give '!nir.ptr<f32, private>'}}
  %q = nir.deref %p[%i] : (!nir.ptr<vector<2xf32>, private>, i32) -> !nir.ptr<i32, private>
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  // expected-error @+1 {{expected a pointer}}
  %r = nir.load %i : i32
  nir.return
}

// -----

nir.shader fragment "main" {
  %p = nir.undef : !nir.ptr<i32, private>
  // expected-error @+1 {{must give what the pointer points to}}
  %r = nir.load %p : !nir.ptr<i32, private> -> f32
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  %p = nir.undef : !nir.ptr<i32, ubo>
  // expected-error @+1 {{cannot write ubo memory}}
  nir.store %p, %i : !nir.ptr<i32, ubo>
  nir.return
}

// -----

nir.shader fragment "main" {
  %p = nir.undef : !nir.ptr<i32, private>
  %q = nir.undef : !nir.ptr<vector<2xf32>, private>
  // expected-error @+1 {{needs a size, or types that differ in layout alone}}
  nir.copy %p, %q : !nir.ptr<i32, private>, !nir.ptr<vector<2xf32>, private>
  nir.return
}

// -----

nir.shader fragment "main" {
  %p = nir.undef : !nir.ptr<i32, private>
  // expected-error @+1 {{takes 1 values of its result's type}}
  %r = nir.atomic iadd %p : (!nir.ptr<i32, private>) -> i32
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  %p = nir.undef : !nir.ptr<i32, private>
  // expected-error @+1 {{cannot work on 'i32'}}
  %r = nir.atomic fadd %p, %i : (!nir.ptr<i32, private>, i32) -> i32
  nir.return
}

// -----

nir.shader fragment "main" {
  %p = nir.undef : !nir.ptr<i32, private>
  // expected-error @+1 {{must give what the pointer points to}}
  %r = nir.atomic load %p : (!nir.ptr<i32, private>) -> f32
  nir.return
}

// -----

nir.shader fragment "main" {
  %p = nir.undef : !nir.ptr<i32, private>
  // expected-error @+1 {{needs a run-time array with a stride}}
  %r = nir.array_length %p : !nir.ptr<i32, private>
  nir.return
}

// -----

nir.shader fragment "main" {
  %v = nir.var : !nir.ptr<f32, input>
  // expected-error @+1 {{has the wrong operand for at_sample}}
  %r = nir.interpolate at_sample %v : !nir.ptr<f32, input>
  nir.return
}

// -----

nir.shader fragment "main" {
  %v = nir.var : !nir.ptr<f32, input>
  // expected-error @+1 {{cannot interpolate at pixel}}
  %r = nir.interpolate pixel %v : !nir.ptr<f32, input>
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  %p = nir.undef : !nir.ptr<f32, input>
  // expected-error @+1 {{must name a variable}}
  %r = nir.load_io direct %p[0 + %i] : !nir.ptr<f32, input> -> f32
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  %v = nir.var : !nir.ptr<f32, input>
  // expected-error @+1 {{crosses the end of its slot}}
  %r = nir.load_io direct %v[0 + %i] component 3 : !nir.ptr<f32, input> -> f64
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  %v = nir.var : !nir.ptr<f32, input>
  // expected-error @+1 {{cannot give '!nir.buffer' from this variable}}
  %r = nir.descriptor %v[%i] : !nir.ptr<f32, input> -> !nir.buffer
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  // expected-error @+1 {{needs a buffer}}
  %r = nir.load_mem ssbo [0 + %i : i32] align 4 : i32
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  // expected-error @+1 {{needs a power of two as its alignment}}
  %r = nir.load_mem shared [0 + %i : i32] align 3 : i32
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  // expected-error @+1 {{cannot access a boolean}}
  %r = nir.load_mem shared [0 + %i : i32] align 4 : i1
  nir.return
}

// -----

nir.shader fragment "main" {
  // expected-error @+1 {{must give 'i1'}}
  %r = nir.system_value front_facing : i32
  nir.return
}

// -----

nir.shader fragment "main" {
  %f = nir.undef : f32
  %t = nir.undef : !nir.image<d1, f32>
  // expected-error @+1 {{needs a sampler}}
  %r = nir.tex sample %t coord(%f : f32) : !nir.image<d1, f32> -> vector<4xf32>
  nir.return
}

// -----

nir.shader fragment "main" {
  %t = nir.undef : !nir.image<d1, f32>
  %s = nir.undef : !nir.sampler
  // expected-error @+1 {{takes no sampler}}
  %r = nir.tex size %t sampler %s : !nir.image<d1, f32> -> i32
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  %t = nir.undef : !nir.image<d1, f32, storage>
  // expected-error @+1 {{cannot read a storage image}}
  %r = nir.tex fetch %t coord(%i : i32) : !nir.image<d1, f32, storage> -> vector<4xf32>
  nir.return
}

// -----

nir.shader fragment "main" {
  %t = nir.undef : !nir.image<d1, f32>
  // expected-error @+1 {{needs 1 integer coordinates}}
  %r = nir.tex fetch %t : !nir.image<d1, f32> -> vector<4xf32>
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  %t = nir.undef : !nir.image<d1, f32>
  %f = nir.undef : f32
  // expected-error @+1 {{has a level of detail or gradients of the wrong type}}
  %r = nir.tex fetch %t coord(%i : i32) lod(%f : f32) : !nir.image<d1, f32> -> vector<4xf32>
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  %t = nir.undef : !nir.image<d1, f32>
  // expected-error @+1 {{has an offset or component that the image lacks}}
  %r = nir.tex fetch %t coord(%i : i32) component 4 : !nir.image<d1, f32> -> vector<4xf32>
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  %t = nir.undef : !nir.image<d1, f32>
  // expected-error @+1 {{takes a sample if, and only if, it fetches from a multisampled image}}
  %r = nir.tex fetch %t coord(%i : i32) sample %i : !nir.image<d1, f32> -> vector<4xf32>
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  %t = nir.undef : !nir.image<d1, f32>
  // expected-error @+1 {{needs 4 components of the image's kind}}
  %r = nir.tex fetch %t coord(%i : i32) : !nir.image<d1, f32> -> f32
  nir.return
}

// -----

nir.shader fragment "main" {
  %t = nir.undef : !nir.image<d1, f32>
  // expected-error @+1 {{cannot give 'f32'}}
  %r = nir.tex levels %t : !nir.image<d1, f32> -> f32
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  %t = nir.undef : !nir.image<d1, f32>
  // expected-error @+1 {{needs a storage image}}
  %r = nir.image_load %t[%i] : !nir.image<d1, f32>, i32 -> vector<4xf32>
  nir.return
}

// -----

nir.shader fragment "main" {
  %f = nir.undef : f32
  %t = nir.undef : !nir.image<d1, f32, storage>
  // expected-error @+1 {{needs 1 integer coordinates}}
  %r = nir.image_load %t[%f] : !nir.image<d1, f32, storage>, f32 -> vector<4xf32>
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  %t = nir.undef : !nir.image<d1, f32, storage>
  // expected-error @+1 {{takes a sample if, and only if, the image is multisampled}}
  %r = nir.image_load %t[%i] sample %i : !nir.image<d1, f32, storage>, i32 -> vector<4xf32>
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  // expected-error @+1 {{needs floats}}
  %r = nir.derivative x %i : i32
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  // expected-error @+1 {{must have the type '(i1) -> i1'}}
  %r = nir.subgroup any(%i) : (i32) -> i1
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  // expected-error @+1 {{cannot work on 'i32'}}
  %r = nir.scan reduce fadd %i : i32
  nir.return
}

// -----

nir.shader fragment "main" {
  %i = nir.undef : i32
  // expected-error @+1 {{can only reduce clusters, whose size is a power of two}}
  %r = nir.scan inclusive iadd %i cluster 4 : i32
  nir.return
}
