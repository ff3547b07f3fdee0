// The nir interpreter says what is undefined, but only once it reaches a result.
//
// RUN: not check-passes %s --passes 'nir.shader(nir-optimize)' | FileCheck %s

!block = !nir.struct<!nir.array<? x i32, stride 4> at 0>
!word = !nir.ptr<i32, ssbo>

// CHECK: uninitialised fail the shader is not well defined: an uninitialised value is used
nir.shader compute "uninitialised" group_size [4, 1, 1] {
  %words = nir.var set 0 binding 0 : !nir.ptr<!block, ssbo>
  %zero = nir.const 0 : i32
  %ids = nir.system_value global_id : vector<3xi32>
  %id = nir.extract %ids[0] : vector<3xi32>
  %own = nir.deref %words[%zero, %id] : (!nir.ptr<!block, ssbo>, i32, i32) -> !word
  %v = nir.var : !nir.ptr<i32, function>
  %x = nir.load %v : !nir.ptr<i32, function>
  nir.store %own, %x : !word
  nir.return
}

// CHECK: index fail the shader is not well defined: an index is out of range
nir.shader compute "index" group_size [4, 1, 1] {
  %words = nir.var set 0 binding 0 : !nir.ptr<!block, ssbo>
  %zero = nir.const 0 : i32
  %ids = nir.system_value global_id : vector<3xi32>
  %id = nir.extract %ids[0] : vector<3xi32>
  %own = nir.deref %words[%zero, %id] : (!nir.ptr<!block, ssbo>, i32, i32) -> !word
  %v = nir.var flags(zeroed) : !nir.ptr<vector<3xi32>, private>
  %p = nir.deref %v[%id] : (!nir.ptr<vector<3xi32>, private>, i32) -> !nir.ptr<i32, private>
  %x = nir.load %p : !nir.ptr<i32, private>
  nir.store %own, %x : !word
  nir.return
}

// CHECK: division fail the shader is not well defined: an operand is out of range
nir.shader compute "division" group_size [4, 1, 1] {
  %words = nir.var set 0 binding 0 : !nir.ptr<!block, ssbo>
  %zero = nir.const 0 : i32
  %ids = nir.system_value global_id : vector<3xi32>
  %id = nir.extract %ids[0] : vector<3xi32>
  %own = nir.deref %words[%zero, %id] : (!nir.ptr<!block, ssbo>, i32, i32) -> !word
  %x = nir.udiv %id, %id : i32
  nir.store %own, %x : !word
  nir.return
}

// CHECK: root fail the shader is not well defined: a NaN is used
nir.shader compute "root" group_size [4, 1, 1] {
  %words = nir.var set 0 binding 0 : !nir.ptr<!block, ssbo>
  %zero = nir.const 0 : i32
  %ids = nir.system_value global_id : vector<3xi32>
  %id = nir.extract %ids[0] : vector<3xi32>
  %own = nir.deref %words[%zero, %id] : (!nir.ptr<!block, ssbo>, i32, i32) -> !word
  %negative = nir.const -1.0 : f32
  %root = nir.fsqrt %negative : f32
  %x = nir.bitcast %root : (f32) -> i32
  nir.store %own, %x : !word
  nir.return
}

// CHECK: shuffle fail the shader is not well defined: an inactive invocation is read
nir.shader compute "shuffle" group_size [4, 1, 1] {
  %words = nir.var set 0 binding 0 : !nir.ptr<!block, ssbo>
  %zero = nir.const 0 : i32
  %ids = nir.system_value global_id : vector<3xi32>
  %id = nir.extract %ids[0] : vector<3xi32>
  %own = nir.deref %words[%zero, %id] : (!nir.ptr<!block, ssbo>, i32, i32) -> !word
  %far = nir.const 9 : i32
  %x = nir.subgroup shuffle(%id, %far) : (i32, i32) -> i32
  nir.store %own, %x : !word
  nir.return
}

// CHECK: race fail the shader is not well defined: a data race
nir.shader compute "race" group_size [4, 1, 1] {
  %words = nir.var set 0 binding 0 : !nir.ptr<!block, ssbo>
  %zero = nir.const 0 : i32
  %ids = nir.system_value global_id : vector<3xi32>
  %id = nir.extract %ids[0] : vector<3xi32>
  %own = nir.deref %words[%zero, %id] : (!nir.ptr<!block, ssbo>, i32, i32) -> !word
  %first = nir.deref %words[%zero, %zero] : (!nir.ptr<!block, ssbo>, i32, i32) -> !word
  nir.store %first, %id : !word
  nir.return
}

// CHECK: ticket fail the shader is not well defined: the result depends on the order of atomics
nir.shader compute "ticket" group_size [4, 1, 1] {
  %words = nir.var set 0 binding 0 : !nir.ptr<!block, ssbo>
  %zero = nir.const 0 : i32
  %ids = nir.system_value global_id : vector<3xi32>
  %id = nir.extract %ids[0] : vector<3xi32>
  %own = nir.deref %words[%zero, %id] : (!nir.ptr<!block, ssbo>, i32, i32) -> !word
  %counter = nir.var flags(zeroed) : !nir.ptr<i32, shared>
  %x = nir.atomic iadd %counter, %id : (!nir.ptr<i32, shared>, i32) -> i32
  nir.store %own, %x : !word
  nir.return
}

// CHECK: endless fail a loop ran past the step limit
nir.shader compute "endless" group_size [4, 1, 1] {
  %words = nir.var set 0 binding 0 : !nir.ptr<!block, ssbo>
  %zero = nir.const 0 : i32
  %ids = nir.system_value global_id : vector<3xi32>
  %id = nir.extract %ids[0] : vector<3xi32>
  %own = nir.deref %words[%zero, %id] : (!nir.ptr<!block, ssbo>, i32, i32) -> !word
  nir.loop {
    nir.yield
  } continue {
    nir.yield
  }
  nir.return
}

// CHECK-NEXT: 1 passed, 8 failed
nir.shader compute "harmless" group_size [4, 1, 1] {
  %words = nir.var set 0 binding 0 : !nir.ptr<!block, ssbo>
  %zero = nir.const 0 : i32
  %ids = nir.system_value global_id : vector<3xi32>
  %id = nir.extract %ids[0] : vector<3xi32>
  %own = nir.deref %words[%zero, %id] : (!nir.ptr<!block, ssbo>, i32, i32) -> !word
  %any = nir.undef : i32
  %quotient = nir.udiv %id, %id : i32
  %isZero = nir.ieq %id, %zero : (i32, i32) -> i1
  %pair = nir.vec %any, %quotient : i32
  %second = nir.extract %pair[1] : vector<2xi32>
  %x = nir.select %isZero, %id, %second : (i1, i32, i32) -> i32
  nir.store %own, %x : !word
  nir.return
}
