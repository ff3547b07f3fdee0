// RUN: check-passes %s --passes nir-link-varyings

!rows = !nir.struct<!nir.array<? x vector<4xi32>, stride 16> at 0>
!row = !nir.ptr<vector<4xi32>, ssbo>

// A triangle that covers the window. Locations 0 and 5.yw are not read, and 7 is not written.
nir.shader vertex "gaps and spare components" {
  %rows = nir.var set 0 binding 0 : !nir.ptr<!rows, ssbo>
  %position = nir.var builtin position : !nir.ptr<vector<4xf32>, output>
  %unread = nir.var location 0 : !nir.ptr<vector<4xi32>, output>
  %partly = nir.var location 5 : !nir.ptr<vector<4xi32>, output>
  %shifted = nir.var location 9 component 2 : !nir.ptr<i32, output>
  %0 = nir.const 0 : i32
  %1 = nir.const 1 : i32
  %2 = nir.const 2 : i32
  %one = nir.const 1.0 : f32
  %low = nir.const -1.0 : f32
  %high = nir.const 3.0 : f32
  %id = nir.system_value vertex_index : i32
  %isRight = nir.ieq %id, %1 : (i32, i32) -> i1
  %isBelow = nir.ieq %id, %2 : (i32, i32) -> i1
  %x = nir.select %isRight, %high, %low : (i1, f32, f32) -> f32
  %y = nir.select %isBelow, %high, %low : (i1, f32, f32) -> f32
  %corner = nir.vec %x, %y, %one, %one : f32
  nir.store %position, %corner : !nir.ptr<vector<4xf32>, output>
  %p = nir.deref %rows[%0, %id] : (!nir.ptr<!rows, ssbo>, i32, i32) -> !row
  %words = nir.load %p : !row
  %inverse = nir.inot %words : vector<4xi32>
  %last = nir.extract %inverse[3] : vector<4xi32>
  nir.store %unread, %inverse : !nir.ptr<vector<4xi32>, output>
  nir.store %partly, %words : !nir.ptr<vector<4xi32>, output>
  nir.store %shifted, %last : !nir.ptr<i32, output>
  nir.return
}

nir.shader fragment "main" {
  %rows = nir.var set 0 binding 1 : !nir.ptr<!rows, ssbo>
  %partly = nir.var location 5 flags(flat) : !nir.ptr<vector<4xi32>, input>
  %unwritten = nir.var location 7 flags(flat) : !nir.ptr<i32, input>
  %shifted = nir.var location 9 component 2 flags(flat) : !nir.ptr<i32, input>
  %zero = nir.const 0 : i32
  %a = nir.load %partly : !nir.ptr<vector<4xi32>, input>
  %b = nir.load %unwritten : !nir.ptr<i32, input>
  %c = nir.load %shifted : !nir.ptr<i32, input>
  %all = nir.vec %a[0], %a[2], %b, %c : vector<4xi32>, vector<4xi32>, i32, i32
  %p = nir.deref %rows[%zero, %zero] : (!nir.ptr<!rows, ssbo>, i32, i32) -> !row
  nir.store %p, %all : !row
  nir.return
}
