// RUN: tepui-opt --dxil-assign-signatures %s | FileCheck %s
// RUN: tepui-opt --dxil-assign-signatures=link %s | FileCheck %s --check-prefix=LINKED

// CHECK-LABEL: nir.shader vertex
// CHECK-NEXT: <name = TEXCOORD, index = 7, type = i32, columns = 3>
// CHECK-NEXT: <semantic = SV_VertexID, type = u32, row = 1>
// CHECK-NEXT: <signature = output, name = TEXCOORD, index = 2, row = 3, columns = 2>
// CHECK-NEXT: <signature = output, name = TEXCOORDZ, index = 2, row = 3, column = 2>
// CHECK-NEXT: <signature = output, name = TEXCOORD, index = 9, type = u32, row = 10, rows = 2>
// CHECK-NEXT: <signature = output, semantic = SV_Position, columns = 4>
// LINKED-LABEL: nir.shader vertex
// LINKED-NEXT: <signature = output, name = TEXCOORD, index = 2, columns = 2>
// LINKED-NEXT: <signature = output, name = TEXCOORDZ, index = 2, column = 2>
// LINKED-NEXT: <signature = output, name = TEXCOORD, index = 9, type = u32, row = 1, rows = 2>
// LINKED-NEXT: <signature = output, semantic = SV_Position, row = 3, columns = 4>
nir.shader vertex "main" {
  %in = nir.var location 7 component 2 flags(signed) : !nir.ptr<i32, input>
  %uv = nir.var location 2 : !nir.ptr<vector<2xf32>, output>
  %depth = nir.var location 2 component 2 : !nir.ptr<f32, output>
  %ids = nir.var location 9 flags(signed) : !nir.ptr<!nir.array<2 x i32>, output>
  %position = nir.var builtin position : !nir.ptr<vector<4xf32>, output>
  %unwritten = nir.var builtin clip_distance flags(compact) : !nir.ptr<!nir.array<1 x f32>, output>
  %x = nir.load %in : !nir.ptr<i32, input>
  %i = nir.system_value vertex_index : i32
  %p = nir.undef : vector<4xf32>
  nir.store %position, %p : !nir.ptr<vector<4xf32>, output>
  nir.return
}

// CHECK-LABEL: nir.shader fragment
// CHECK-NEXT: <name = TEXCOORDZ, index = 2, interpolation = NoPerspectiveCentroid, row = 3, column = 2>
// CHECK-NEXT: <semantic = SV_Position, interpolation = NoPerspective, columns = 4>
// CHECK-NEXT: <semantic = SV_IsFrontFace, type = u32, interpolation = Constant, row = 31, column = 3>
// CHECK-NEXT: <signature = output, semantic = SV_Target, index = 1, row = 1>
// CHECK-NEXT: <signature = output, semantic = SV_Depth>
// LINKED-LABEL: nir.shader fragment
// LINKED-NEXT: <name = TEXCOORDZ, index = 2, interpolation = NoPerspectiveCentroid, column = 2>
// LINKED-NEXT: <semantic = SV_Position, interpolation = NoPerspective, row = 3, columns = 4>
// LINKED-NEXT: <semantic = SV_IsFrontFace, type = u32, interpolation = Constant, row = 4, column = 3>
nir.shader fragment "main" {
  %unused = nir.var location 2 : !nir.ptr<vector<2xf32>, input>
  %in = nir.var location 2 component 2 flags(no_perspective|centroid) : !nir.ptr<f32, input>
  %depth = nir.var builtin frag_depth : !nir.ptr<f32, output>
  %second = nir.var location 0 index 1 : !nir.ptr<f32, output>
  %x = nir.load %in : !nir.ptr<f32, input>
  %front = nir.system_value front_facing : i1
  %coord = nir.system_value frag_coord : vector<4xf32>
  nir.store %depth, %x : !nir.ptr<f32, output>
  nir.store %second, %x : !nir.ptr<f32, output>
  nir.return
}
