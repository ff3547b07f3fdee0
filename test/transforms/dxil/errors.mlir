// RUN: tepui-opt --split-input-file --verify-diagnostics %s \
// RUN:   --pass-pipeline='builtin.module(nir.shader(dxil-split-hull), dxil-assign-signatures{link})'

// expected-error @below {{location 27 is above 26, which needs the stages to be linked}}
nir.shader vertex "main" {
  %out = nir.var location 27 : !nir.ptr<f32, output>
  nir.return
}

// -----

nir.shader vertex "main" {
  // expected-error @below {{has no usable location}}
  %out = nir.var : !nir.ptr<f32, output>
  nir.return
}

// -----

// expected-error @below {{linked with its tessellation control shader}}
nir.shader tess_eval "main" input quads {
  nir.return
}

// -----

nir.shader vertex "main" {
  nir.return
}
// expected-error @below {{needs both tessellation stages or neither}}
nir.shader tess_eval "main" input quads {
  nir.return
}

// -----

nir.shader tess_control "main" vertices 3 {
  nir.return
}
// expected-error @below {{neither tessellation stage declares the domain}}
nir.shader tess_eval "main" {
  nir.return
}

// -----

// expected-error @below {{from 1 to 32 output vertices}}
nir.shader tess_control "main" {
  nir.return
}

// -----

nir.shader tess_control "main" vertices 3 {
  // expected-error @below {{barrier in control flow}}
  nir.scope {
    nir.barrier execution(workgroup)
    nir.yield
  }
  nir.return
}

// -----

!buffer = !nir.ptr<!nir.struct<i32 at 0>, ssbo>
!points = !nir.ptr<!nir.array<3 x i32>, output>
nir.shader tess_control "main" vertices 3 {
  %zero = nir.const 0 : i32
  %buffer = nir.var binding 0 : !buffer
  %points = nir.var location 0 flags(per_vertex) : !points
  %counter = nir.deref %buffer[%zero] : (!buffer, i32) -> !nir.ptr<i32, ssbo>
  %id = nir.system_value invocation_id : i32
  // expected-error @below {{may depend on the hull shader's writes to memory}}
  %old = nir.atomic iadd %counter, %id : (!nir.ptr<i32, ssbo>, i32) -> i32
  %own = nir.deref %points[%id] : (!points, i32) -> !nir.ptr<i32, output>
  nir.store %own, %old : !nir.ptr<i32, output>
  nir.return
}
