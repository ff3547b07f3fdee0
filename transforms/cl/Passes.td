// The passes that turn an OpenCL kernel into a compute shader.

include "mlir/Pass/PassBase.td"

class CL_Pass<string name> : Pass<name, "::tepui::nir::ShaderOp">;

defvar CL_Pool = Option<"pool", "pool", "bool", "false",
    "All buffers lie in one, and a pointer is an offset into it, as on R600">;

def LowerKernel : CL_Pass<"cl-lower"> {
  let summary = "Turns a kernel into a compute shader";
  let description = [{
    Inlines, promotes variables, and runs `cl-lower-printf`, `cl-lower-samplers`, `cl-lower-images`,
    `cl-scale-fdiv`, `cl-lower-signs` and `cl-lower-kernel-args`. The launch configuration is the
    attribute `cl.launch`. The metadata is left as JSON in the attribute `cl.metadata`; each of
    those passes, when it runs alone, leaves its own part there.
  }];
  let options = [CL_Pool];
}

def LowerPrintf : CL_Pass<"cl-lower-printf"> {
  let summary = "Makes `printf` append a record to a buffer";
  let description = [{
    A record is the number of the call and the values of its arguments. Formats and string literals
    go in the metadata.
  }];
}

def LowerSamplers : CL_Pass<"cl-lower-samplers"> {
  let summary = "Binds samplers, and computes the coordinates that the hardware's take";
  let description = [{
    Unnormalized coordinates are floored unless the filter is linear, and divided by the size. A
    layer is rounded and clamped. A read of integers, or of the nearest texel at unnormalized
    coordinates, becomes a fetch with the addressing mode in code. Equal literal samplers share an id.
    The state of an argument that the launch does not give is read from the inputs.
  }];
}

def LowerImages : CL_Pass<"cl-lower-images"> {
  let summary = "Binds images";
  let description = [{
    A read-only image becomes a texture and any other a storage image, one for each of float, int
    and uint that it is accessed as. Its channel order and type are read from the inputs.
  }];
}

def ScaleFdiv : CL_Pass<"cl-scale-fdiv"> {
  let summary = "Keeps exact division accurate for very large and very small divisors";
  let description = "Both operands are scaled, so that the divisor's reciprocal is a normal float.";
}

def LowerSigns : CL_Pass<"cl-lower-signs"> {
  let summary = "Negates, and takes absolute values, on the bits";
  let description = "Only where the op is exact, and something other than float arithmetic reads it.";
}

def LowerKernelArgs : CL_Pass<"cl-lower-kernel-args"> {
  let summary = "Lowers arguments, work-item functions and pointers";
  let description = [{
    Arguments and work properties are read from two constant buffers, and the group size is fixed.
    An access through a pointer, generic or not, goes to the buffer, the local memory or the private
    array that it is known to point into; where that is not known, the pointer's high word decides
    at run time. Program-scope variables become tables or buffers. It comes after the other passes.
  }];
  let options = [CL_Pool];
}
