// RUN: tepui-opt --split-input-file --verify-diagnostics %s

// expected-error @below {{unknown field "colour"}}
dxil.shader <name = main, colour = red> {
  dxil.function {
    dxil.return
  }
}

// -----

// expected-error @below {{invalid field value "mesh"}}
dxil.shader <name = main, stage = mesh> {
  dxil.function {
    dxil.return
  }
}

// -----

// expected-error @below {{nested too deeply}}
dxil.shader <name = main, threads = [[[[[[[[[[1]]]]]]]]]]> {
  dxil.function {
    dxil.return
  }
}

// -----

// expected-error @below {{needs a name}}
dxil.shader <stage = vertex> {
  dxil.function {
    dxil.return
  }
}

// -----

// expected-error @below {{needs 1 functions}}
dxil.shader <name = main> {
}

// -----

dxil.shader <name = main> {
  dxil.function {
    // expected-error @below {{unknown operation 'Frobnicate'}}
    dxil.call Frobnicate()
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    %f = dxil.constant 1.0 : f32
    // expected-error @below {{expected an overload after 'Sqrt'}}
    %r = dxil.call Sqrt(%f)
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    // expected-error @below {{at most four integers}}
    %r = dxil.call Dot3.f32(1, 2, 3, 4, 5, 6)
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    // expected-error @below {{expected a scalar}}
    %c = dxil.constant 1 : i8
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    %i = dxil.constant 0 : i32
    // expected-error @below {{has no overload i32}}
    %r = dxil.call Sqrt.i32(%i)
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    // expected-error @below {{needs f32 as argument 0}}
    %r = dxil.call Sqrt.f32(1)
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    // expected-error @below {{does not have the arguments and results}}
    "dxil.call"() <{info = {opcode = "SampleIndex", overload = "i32"}}> : () -> ()
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    // expected-error @below {{cannot give 'f32'}}
    %r = "dxil.call"() <{info = {opcode = "SampleIndex", overload = "i32"}}> : () -> f32
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    %i = dxil.constant 0 : i32
    // expected-error @below {{fadd does not take}}
    %r = dxil.binary fadd %i, %i : i32
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    %i = dxil.constant 0 : i32
    // expected-error @below {{divides by zero}}
    %r = dxil.binary udiv %i, %i : i32
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    %f = dxil.constant 1.0 : f32
    // expected-error @below {{slt does not take}}
    %r = dxil.compare slt %f, %f : f32
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    %i = dxil.constant 0 : i32
    // expected-error @below {{zext cannot make}}
    %r = dxil.cast zext %i : i32 to i16
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    %f = dxil.constant 0x7F800000 : f32
    // expected-error @below {{takes an infinite constant}}
    %r = dxil.call Log.f32(%f)
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    // expected-error @below {{of 16 bits or more}}
    %a = dxil.array <type = i1>
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  // expected-error @below {{has data for each element}}
  %a = dxil.array <memory = constant, length = 2, data = [1]>
  dxil.function {
    dxil.return
  }
}

// -----

dxil.shader <name = main, stage = compute, threads = [1, 1, 1]> {
  // expected-error @below {{is never used}}
  %a = dxil.array <memory = shared>
  dxil.function {
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  // expected-error @below {{cannot stand at the top}}
  %a = dxil.array <>
  dxil.function {
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    // expected-error @below {{cannot stand here}}
    %a = dxil.resource <>
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    %a = dxil.array <>
    %i = dxil.constant 1 : i32
    // expected-error @below {{is outside the array}}
    %p = dxil.address %a[%i]
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    %a = builtin.unrealized_conversion_cast to !dxil.array
    %i = dxil.constant 0 : i32
    // expected-error @below {{needs the result of a dxil.array}}
    %p = dxil.address %a[%i]
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    %p = builtin.unrealized_conversion_cast to !dxil.pointer
    // expected-error @below {{needs the result of a dxil.address}}
    %v = dxil.load %p : i32
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    %r = builtin.unrealized_conversion_cast to !dxil.resource
    // expected-error @below {{needs the result of a dxil.resource}}
    %h = dxil.handle %r
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    %a = dxil.array <>
    %i = dxil.constant 0 : i32
    %p = dxil.address %a[%i]
    // expected-error @below {{accesses an array of i32 as}}
    %v = dxil.load %p : f32
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    %a = dxil.array <>
    %i = dxil.constant 0 : i32
    %p = dxil.address %a[%i]
    // expected-error @below {{cannot change private memory}}
    %v = dxil.atomic add %p, %i : i32 -> i32
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    %a = dxil.array <>
    %i = dxil.constant 0 : i32
    %p = dxil.address %a[%i]
    // expected-error @below {{needs 2 values}}
    %v = dxil.atomic cmpxchg %p, %i : i32 -> i32
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  %r = dxil.resource <register = 1>
  dxil.function {
    %i = dxil.constant 0 : i32
    // expected-error @below {{names register 0, which is outside}}
    %h = dxil.handle %r[%i]
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  %r = dxil.resource <>
  dxil.function {
    %i = dxil.call SampleIndex()
    // expected-error @below {{range of one register dynamically}}
    %h = dxil.handle %r[%i]
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  %r = dxil.resource <>
  dxil.function {
    %h = dxil.handle %r
    %i = dxil.constant 0 : i32
    // expected-error @below {{cannot access a srv}}
    dxil.call BufferStore.i32(%h, 0, undef, %i, undef, undef, undef, 1)
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  %r = dxil.resource <class = cbv, kind = CBuffer, size = 16>
  dxil.function {
    %h = dxil.handle %r
    // expected-error @below {{past the end}}
    %v:4 = dxil.call CBufferLoadLegacy.f32(%h, 1)
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  %r = dxil.resource <kind = Texture2D, type = f32>
  %s = dxil.resource <class = sampler, kind = Sampler, comparison>
  dxil.function {
    %h = dxil.handle %r
    %g = dxil.handle %s
    %f = dxil.constant 1.0 : f32
    // expected-error @below {{needs a sampler that compares if and only if}}
    %v:5 = dxil.call Sample.f32(%h, %g, %f, %f, undef, undef, 0, 0, undef, undef)
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    // expected-error @below {{does not pass the arguments}}
    dxil.br ^next
  ^next(%x: i32):
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    %f = dxil.constant 1.0 : f32
    // expected-error @below {{needs a boolean and two successors}}
    dxil.br %f : f32, ^next, 1: ^next
  ^next:
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    %i = dxil.constant 0 : i32
    // expected-error @below {{the same case twice}}
    dxil.br %i : i32, ^next, 1: ^next, 1: ^next
  ^next:
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    %i = dxil.constant 0 : i32
    %j = dxil.constant 1 : i32
    // expected-error @below {{passes different arguments}}
    dxil.br %i : i32, ^next(%i : i32), 1: ^next(%j : i32)
  ^next(%x: i32):
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    dxil.br ^loop
  ^loop:
    // expected-error @below {{loop that has no exit}}
    dxil.br ^loop
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    dxil.return
  ^dead:
    // expected-error @below {{no earlier block branches to}}
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    %c = dxil.constant true
    dxil.br %c : i1, ^a, ^b
  ^a:
    dxil.br ^b
  ^b:
    // expected-error @below {{not the head of its loop}}
    dxil.br %c : i1, ^a, ^end
  ^end:
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    // expected-error @below {{names no element}}
    %v = dxil.call LoadInput.f32(0, 0, 0, undef)
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.element <name = A, interpolation = Linear>
  dxil.function {
    // expected-error @below {{is outside its element}}
    %v = dxil.call LoadInput.f32(0, 0, 1, undef)
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.element <name = A, interpolation = Linear>
  dxil.function {
    // expected-error @below {{names a vertex}}
    %v = dxil.call LoadInput.f32(0, 0, 0, 1)
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.element <name = A, interpolation = Constant>
  dxil.function {
    // expected-error @below {{an input that is interpolated}}
    %v = dxil.call EvalCentroid.f32(0, 0, 0)
    dxil.return
  }
}

// -----

dxil.shader <name = main, model = "6.1"> {
  dxil.element <name = A, interpolation = Linear>
  dxil.function {
    // expected-error @below {{not interpolated}}
    %v = dxil.call AttributeAtVertex.f32(0, 0, 0, 0)
    dxil.return
  }
}

// -----

dxil.shader <name = main, stage = hull, domain = Isoline, partitioning = Integer, tessellator_output = Point,
    input_control_points = 1, output_control_points = 1> {
  dxil.element <signature = patch, semantic = SV_TessFactor, rows = 2>
  dxil.function {
    %f = dxil.constant 1.0 : f32
    // expected-error @below {{belongs in the patch-constant function}}
    dxil.call StorePatchConstant.f32(0, 0, 0, %f)
    dxil.return
  }
  dxil.function {
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    // expected-error @below {{mode that this stage does not allow}}
    dxil.call Barrier(9)
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  // expected-error @below {{not written whole}}
  dxil.element <signature = output, semantic = SV_Depth>
  dxil.function {
    dxil.return
  }
}
