// What is undefined never reaches the buffer, so the passes may make of it what they like.
//
// RUN: check-passes %s --passes 'nir.shader(dxil-legalize)'
// RUN: rm -rf %t && mkdir %t
// RUN: check-passes %s --passes nir-to-dxil-pipeline --containers %t
// RUN: cd %t && %validate *.dxil

!block = !nir.struct<!nir.array<? x i32, stride 4> at 0>

nir.shader compute "undefined on a path that is not taken" group_size [8, 1, 1] {
  %words = nir.var set 0 binding 0 : !nir.ptr<!block, ssbo>
  %zero = nir.const 0 : i32
  %many = nir.const 1000 : i32
  %ids = nir.system_value global_id : vector<3xi32>
  %id = nir.extract %ids[0] : vector<3xi32>
  %p = nir.deref %words[%zero, %id] : (!nir.ptr<!block, ssbo>, i32, i32) -> !nir.ptr<i32, ssbo>
  %x = nir.load %p : !nir.ptr<i32, ssbo>
  %never = nir.uge %id, %many : (i32, i32) -> i1
  %y = nir.if %never -> i32 {
    %any = nir.undef : i32
    %quotient = nir.udiv %x, %zero : i32
    %sum = nir.iadd %any, %quotient : i32
    nir.store %p, %sum : !nir.ptr<i32, ssbo>
    nir.loop {
      nir.yield
    } continue {
      nir.yield
    }
    nir.yield %any : i32
  } else {
    %inverse = nir.inot %x : i32
    nir.yield %inverse : i32
  }
  nir.store %p, %y : !nir.ptr<i32, ssbo>
  nir.return
}
