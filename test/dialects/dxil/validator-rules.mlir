// Rules of Microsoft's validator that only code which was written by hand breaks.

// RUN: tepui-opt %s --split-input-file --verify-diagnostics

dxil.shader <name = main> {
  // expected-error @+1 {{SV_VertexID0 cannot be in the output signature of a pixel shader}}
  dxil.element <signature = output, semantic = SV_VertexID, type = u32>
  dxil.function {
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  // expected-error @+1 {{A0 has a stream, which only the outputs of a geometry shader have}}
  dxil.element <name = A, stream = 1>
  dxil.function {
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  // expected-error @+1 {{needs a name of 1 to 64 letters that is not a system value's}}
  dxil.element <name = SV_Mine>
  dxil.function {
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  // expected-error @+1 {{SV_Position0 cannot have this type, shape or index}}
  dxil.element <semantic = SV_Position, columns = 2>
  dxil.function {
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  // expected-error @+1 {{must start at the first column of the row of its index}}
  dxil.element <signature = output, semantic = SV_Target, row = 1>
  dxil.function {
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  // expected-error @+1 {{A0 cannot have the interpolation Linear}}
  dxil.element <name = A, type = u32, interpolation = Linear>
  dxil.function {
    dxil.return
  }
}

// -----

dxil.shader <name = main, stage = geometry, input_primitive = Point, topology = Points> {
  // expected-error @+1 {{is in a stream that the shader does not have}}
  dxil.element <signature = output, name = A, stream = 1>
  dxil.function {
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.element <name = A>
  // expected-error @+1 {{a0 is declared twice}}
  dxil.element <name = a, row = 1>
  dxil.function {
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.element <semantic = SV_IsFrontFace, type = u32>
  // expected-error @+1 {{A0 cannot share a row with SV_IsFrontFace}}
  dxil.element <name = A, column = 1>
  dxil.function {
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.element <semantic = SV_ClipDistance, rows = 2>
  // expected-error @+1 {{is in a third row of clip and cull distances}}
  dxil.element <semantic = SV_CullDistance, row = 2>
  dxil.function {
    dxil.return
  }
}

// -----

// expected-error @+1 {{a conservative depth needs the position at the centroid or the sample}}
dxil.shader <name = main> {
  dxil.element <semantic = SV_Position, columns = 4, interpolation = NoPerspective>
  dxil.element <signature = output, semantic = SV_DepthLessEqual>
  dxil.function {
    dxil.return
  }
}

// -----

// expected-error @+1 {{the domain needs 4 outer and 2 inner tessellation factors}}
dxil.shader <name = main, stage = domain, domain = Quad, input_control_points = 1> {
  dxil.function {
    dxil.return
  }
}

// -----

// expected-error @+1 {{a patch has at least one control point}}
dxil.shader <name = main, stage = hull, domain = Quad, partitioning = Integer,
    tessellator_output = Point> {
  dxil.function {
    dxil.return
  }
  dxil.function {
    dxil.return
  }
}

// -----

// expected-error @+1 {{the tessellator makes lines of isolines, and of nothing else}}
dxil.shader <name = main, stage = hull, domain = Quad, partitioning = Integer,
    tessellator_output = Line, input_control_points = 1, output_control_points = 1> {
  dxil.function {
    dxil.return
  }
  dxil.function {
    dxil.return
  }
}

// -----

// expected-error @+1 {{has state that its stage cannot have}}
dxil.shader <name = main, stage = vertex, threads = [1, 1, 4]> {
  dxil.function {
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  // expected-error @+1 {{has a kind or a field that does not go with its class}}
  %r = dxil.resource <class = cbv, kind = Texture2D>
  dxil.function {
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  // expected-error @+1 {{is shared, in a stage that has no groups}}
  %a = dxil.array <memory = shared>
  dxil.function {
    %i = dxil.constant 0 : i32
    %p = dxil.address %a[%i]
    dxil.return
  }
}

// -----

dxil.shader <name = main, stage = compute, threads = [1, 1, 1]> {
  // expected-error @+1 {{has a name, which only the one dx.break.cond may have}}
  %a = dxil.array <memory = shared, name = main>
  dxil.function {
    %i = dxil.constant 0 : i32
    %p = dxil.address %a[%i]
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  // expected-error @+1 {{has data with more bits than its type}}
  %a = dxil.array <memory = constant, type = i16, data = [65536]>
  dxil.function {
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    // expected-error @+1 {{has more bits than its type}}
    %c = "dxil.constant"() <{bits = 2}> : () -> i1
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    %c = dxil.constant 0 : i16
    // expected-error @+1 {{has a case that its selector cannot hold: 65536}}
    dxil.br %c : i16, ^end, 65536: ^end
  ^end:
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  %r = dxil.resource <kind = Texture1D, type = f32>
  %s = dxil.resource <class = sampler, kind = Sampler>
  dxil.function {
    %t = dxil.handle %r
    // expected-error @+1 {{does not suit a Texture1D with these arguments, results and texels}}
    %x:5 = dxil.call TextureLoad.f32(%t, 0, 0, 0, undef, undef, undef, undef)
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    // expected-error @+1 {{needs argument 0}}
    %x = dxil.call Sqrt.f32(undef)
    dxil.return
  }
}

// -----

dxil.shader <name = main, stage = compute, threads = [1, 1, 1]> {
  dxil.function {
    // expected-error @+1 {{needs a constant in its range as argument 0}}
    %x = dxil.call ThreadId(3)
    dxil.return
  }
}

// -----

dxil.shader <name = main, model = "6.2"> {
  %r = dxil.resource <>
  dxil.function {
    %t = dxil.handle %r
    // expected-error @+1 {{needs a constant power of two as its alignment}}
    %x:5 = dxil.call RawBufferLoad.i32(%t, 0, undef, 1, 3)
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  %r = dxil.resource <kind = Texture1D, type = f32>
  %s = dxil.resource <class = sampler, kind = Sampler>
  dxil.function {
    %t = dxil.handle %r
    %u = dxil.handle %s
    %f = dxil.constant 16.0 : f32
    // expected-error @+1 {{has a constant bias outside [-16, 15.99]}}
    %x:5 = dxil.call SampleBias.f32(%t, %u, %f, undef, undef, undef, undef, undef, undef, %f, undef)
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    // expected-error @+1 {{must pass the status of an access to CheckAccessFullyMapped alone}}
    %x = dxil.call CheckAccessFullyMapped(0)
    dxil.return
  }
}

// -----

dxil.shader <name = main, stage = hull, domain = Isoline, partitioning = Integer,
    tessellator_output = Line, input_control_points = 1, output_control_points = 1> {
  dxil.element <signature = patch, semantic = SV_TessFactor, rows = 2>
  dxil.function {
    dxil.return
  }
  dxil.function {
    // expected-error @+1 {{belongs in the entry function}}
    %x = dxil.call OutputControlPointID()
    dxil.return
  }
}
