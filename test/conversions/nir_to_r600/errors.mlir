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
  // expected-error @+1 {{a loose uniform must hold only numbers, and cannot be passed by address}}
  %in = nir.var location 0 : !nir.ptr<f32, uniform>
  %address = nir.ptr_cast %in : !nir.ptr<f32, uniform> to i32
  nir.return
}

// -----

nir.shader vertex "main" flags(opengl) {
  // expected-error @+1 {{64 KiB for either loose uniforms or push constants}}
  %in = nir.var location 0 : !nir.ptr<f32, uniform>
  %block = nir.var : !nir.ptr<f32, push_constant>
  %out = nir.var location 0 : !nir.ptr<f32, output>
  %x = nir.load %in : !nir.ptr<f32, uniform>
  nir.store %out, %x : !nir.ptr<f32, output>
  nir.return
}

// -----

// expected-error @+1 {{R600 chips have no stream 4}}
nir.shader geometry "main" input points output points vertices 1 {
  nir.emit_vertex 4
  nir.return
}

// -----

// expected-error @+1 {{emit at most 1024 vertices}}
nir.shader geometry "main" input points output points vertices 1025 {
  nir.return
}

// -----

// expected-error @+1 {{rv770 has no geometry shaders with several invocations or streams}}
nir.shader geometry "main" input points output points vertices 1 invocations 2 attributes {r600.chip = "rv770"} {
  nir.return
}

// -----

// expected-error @+1 {{a patch has at most 32 vertices}}
nir.shader tess_control "main" vertices 33 {
  nir.return
}

// -----

// expected-error @+1 {{unknown field}}
nir.shader vertex "main" attributes {r600.options = {rolle = "local"}} {
  nir.return
}

// -----

// expected-error @+1 {{a vertex shader cannot have the role 'copy'}}
nir.shader vertex "main" attributes {r600.options = {role = "copy"}} {
  nir.return
}

// -----

nir.shader vertex "main" flags(transform_feedback) {
  // expected-error @+1 {{cannot capture more than 4 buffers or streams}}
  %out = nir.var location 0 xfb_buffer 4 xfb_stride 4 offset 0 : !nir.ptr<f32, output>
  nir.return
}

// -----

nir.shader vertex "main" flags(transform_feedback) {
  // expected-error @+1 {{cannot capture more than 4092 bytes of a vertex}}
  %out = nir.var location 0 xfb_buffer 0 xfb_stride 4096 offset 0 : !nir.ptr<f32, output>
  nir.return
}

// -----

nir.shader vertex "main" flags(transform_feedback) {
  // expected-error @+1 {{cannot capture an output beyond the stride of its buffer}}
  %out = nir.var location 0 xfb_buffer 0 xfb_stride 4 offset 4 : !nir.ptr<f32, output>
  nir.return
}
