// The limits of Direct3D, which the conversion checks too.
// RUN: tepui-opt --split-input-file --verify-diagnostics %s

dxil.shader <name = main> {
  dxil.function {
    // expected-error @below {{ViewID needs shader model 6.1, not 6.0}}
    %v = dxil.call ViewID()
    dxil.return
  }
}

// -----

// expected-error @below {{needs validator version 1.7, not 1.6}}
dxil.shader <name = main, model = "6.7", validator = "1.6"> {
  dxil.function {
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.function {
    // expected-error @below {{DXIL has no ThreadId in a pixel shader}}
    %v = dxil.call ThreadId(0)
    dxil.return
  }
}

// -----

// expected-error @below {{the group size 32x32x2 is outside}}
dxil.shader <name = main, stage = compute, threads = [32, 32, 2]> {
  dxil.function {
    dxil.return
  }
}

// -----

// expected-error @below {{the wave size 24}}
dxil.shader <name = main, stage = compute, threads = [1, 1, 1], model = "6.6", wave_size = 24> {
  dxil.function {
    dxil.return
  }
}

// -----

// expected-error @below {{32772 bytes of shared memory}}
dxil.shader <name = main, stage = compute, threads = [1, 1, 1]> {
  %a = dxil.array <memory = shared, length = 8193>
  dxil.function {
    %i = dxil.constant 0 : i32
    %p = dxil.address %a[%i]
    dxil.return
  }
}

// -----

// expected-error @below {{300 vertices of 4 scalars}}
dxil.shader <name = main, stage = geometry, max_vertices = 300> {
  dxil.element <signature = output, name = A, columns = 4>
  dxil.function {
    dxil.return
  }
}

// -----

// expected-error @below {{1 to 32 instances}}
dxil.shader <name = main, stage = geometry, instances = 33> {
  dxil.function {
    dxil.return
  }
}

// -----

// expected-error @below {{all but the first need points}}
dxil.shader <name = main, stage = geometry, stream_mask = 3, topology = LineStrip> {
  dxil.function {
    dxil.return
  }
}

// -----

// expected-error @below {{needs an input and an output primitive}}
dxil.shader <name = main, stage = geometry> {
  dxil.function {
    dxil.return
  }
}

// -----

// expected-error @below {{at most 32 control points}}
dxil.shader <name = main, stage = domain, input_control_points = 33> {
  dxil.function {
    dxil.return
  }
}

// -----

// expected-error @below {{domain, partitioning or output is missing}}
dxil.shader <name = main, stage = domain> {
  dxil.function {
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  // expected-error @below {{A0 is outside the signature's 32 rows}}
  dxil.element <name = A, row = 31, rows = 2>
  dxil.function {
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.element <name = A, columns = 2>
  // expected-error @below {{B0 overlaps}}
  dxil.element <name = B, column = 1>
  dxil.function {
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  dxil.element <name = A, interpolation = Linear>
  // expected-error @below {{interpolated differently}}
  dxil.element <name = B, column = 1, interpolation = Constant>
  dxil.function {
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  // expected-error @below {{no valid range}}
  %a = dxil.resource <name = a, count = 0>
  dxil.function {
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  // expected-error @below {{is over 64 KB}}
  %a = dxil.resource <name = a, class = cbv, kind = CBuffer, size = 65552>
  dxil.function {
    dxil.return
  }
}

// -----

dxil.shader <name = main> {
  %a = dxil.resource <name = a, count = 3>
  // expected-error @below {{'a' and 'b' both need register t2 of space 0}}
  %b = dxil.resource <name = b, register = 2>
  dxil.function {
    dxil.return
  }
}
