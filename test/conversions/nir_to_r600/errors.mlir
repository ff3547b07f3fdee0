// RUN: tepui-opt %s --nir-to-r600-pipeline --split-input-file --verify-diagnostics

// expected-error @+1 {{there is no chip called 'tahiti'}}
nir.shader compute "main" attributes {r600.chip = "tahiti"} {
  nir.return
}

// -----

// expected-error @+1 {{cypress has no subnormal floats}}
nir.shader compute "main" flags(denorm_preserve) {
  nir.return
}

// -----

nir.shader vertex "main" attributes {r600.chip = "cedar"} {
  %in = nir.var location 0 : !nir.ptr<f32, input>
  %out = nir.var location 0 : !nir.ptr<f32, output>
  %x = nir.load %in : !nir.ptr<f32, input>
  // expected-error @+1 {{cedar has no fused multiply-add}}
  %y = nir.ffma exact %x, %x, %x : f32
  nir.store %out, %y : !nir.ptr<f32, output>
  nir.return
}

// -----

nir.shader vertex "main" flags(opengl) {
  %in = nir.var location 0 : !nir.ptr<f32, uniform>
  %out = nir.var location 0 : !nir.ptr<f32, output>
  // expected-error @+1 {{OpenGL's loose uniforms and atomic counters are not supported for cypress}}
  %x = nir.load %in : !nir.ptr<f32, uniform>
  nir.store %out, %x : !nir.ptr<f32, output>
  nir.return
}
