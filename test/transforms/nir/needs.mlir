// A pass that is run too soon names the pass that must come first.

// RUN: not tepui-opt %s --split-input-file --r600-lower-uniforms 2>&1 | FileCheck %s

nir.shader compute "main" {
  // CHECK: error: r600-lower-uniforms needs nir-structurize first
  nir.func @graph() {
    nir.br ^end
  ^end:
    nir.return
  }
  nir.return
}

// -----

nir.shader compute "main" {
  %n = nir.spec_const 0 = 1 : i32
  // CHECK: error: r600-lower-uniforms needs nir-specialize first
  nir.spec_length 1 = %n : i32
  nir.return
}

// -----

nir.shader compute "main" {
  // CHECK: error: r600-lower-uniforms needs nir-inline first
  nir.func @function() {
    nir.return
  }
  nir.return
}
