// The passes that prepare nir for the R600 family, and those of the r600 dialect.

include "mlir/Pass/PassBase.td"

class R600_Lowering<string name> : Pass<name, "::tepui::nir::ShaderOp"> {
  let dependentDialects = ["::tepui::r600::R600Dialect"];
}
class R600_Pass<string name> : Pass<name, "::tepui::r600::ShaderOp">;

def Flatten : R600_Lowering<"r600-flatten"> {
  let summary = "Turns short branches, switches and scopes into selects";
  let description = [{
    They may hold arithmetic, and read inputs and cached uniforms. Nothing is fetched or written that
    the source would not fetch or write. What follows a conditional `continue` goes into its branch.
  }];
}

def Split64Bit : R600_Lowering<"r600-split-64bit"> {
  let summary = "Turns 64-bit arithmetic, merges, memory accesses, inputs and outputs into words";
  let description = [{
    Doubles use the instructions that the chip has, and `nir-lower-fp64` for the rest. Accesses to
    more than four words are split, and pairs of halves are packed and unpacked one by one.
  }];
}

def Widen : R600_Lowering<"r600-widen"> {
  let summary = "Computes with 8-bit and 16-bit values in words, and moves them in words";
  let description = [{
    A narrow store keeps the rest of its word, even against other invocations. A narrow input or
    output takes a whole channel, and a half is a float there.
  }];
}

def LowerDescriptors : R600_Lowering<"r600-lower-descriptors"> {
  let summary = "Branches on an index into descriptors where no index register can hold it";
  let description = [{
    Such a register holds one number for a whole wavefront, and R600 and R700 have none.
  }];
}

def LowerTrig : R600_Lowering<"r600-lower-trig"> {
  let summary = "Reduces the range of sines and cosines";
  let description = [{ `fsin(x)` becomes `SIN(fract(x / 2π + 0.5) - 0.5)`, in radians on R600. }];
}

def LowerTex : R600_Lowering<"r600-lower-tex"> {
  let summary = "Turns texture operations and derivatives into fetches";
  let description = [{
    A cube becomes a 2D array through the CUBE instruction, with its gradients projected on the
    face. A shadow sample of an array or cube with a level or bias takes gradients instead. A gather
    from integers moves by half a texel.
  }];
}

def LowerUbo : R600_Lowering<"r600-lower-ubo"> {
  let summary = "Fetches uniforms whose address is not constant";
  let description = [{
    A fetch reads a whole vector of four words. The other loads stay, and the conversion makes them
    sources in the constant cache.
  }];
}

def LowerLds : R600_Lowering<"r600-lower-lds"> {
  let summary = "Turns accesses to shared memory into instructions of the local data share";
  let description = [{ Loads have an address for each component, and stores go in pairs. }];
}

def LowerStorage : R600_Lowering<"r600-lower-storage"> {
  let summary = "Turns accesses to storage buffers and images into fetches and RAT operations";
  let description = [{
    An atomic operation, or a load of an image that may be written, leaves its result in the RAT's
    return buffer. Other images are read as textures.
  }];
}

def LowerScratch : R600_Lowering<"r600-lower-scratch"> {
  let summary = "Puts local arrays into indexed registers, or into scratch memory";
  let description = [{
    Arrays take up to 64 registers, side by side if they are narrow. Indices are clamped.
  }];
}

def Link : Pass<"r600-link", "::mlir::ModuleOp"> {
  let summary = "Gives the shaders of a module, the stages of one pipeline, their options";
  let description = [{
    It sets roles, the tessellation domain and the export of the primitive id, and numbers the atomic
    counters of all stages together. Then it does what `nir-link-varyings` does.
  }];
}

def LowerClipVertex : R600_Lowering<"r600-lower-clip-vertex"> {
  let summary = "Turns the clip vertex of the last vertex stage into eight clip distances";
  let description = [{
    The planes are driver constants. The variable stays, for stream output. A shader that writes
    clip distances itself keeps those.
  }];
}

def VectorizeIo : R600_Lowering<"r600-vectorize-io"> {
  let summary = "Makes every input and output a constant slot, which is stored once";
  let description = [{
    Variables at one location get one slot, and the conversion gives that one register or export.
    Cull distances go last among the eight. Indexed inputs and outputs become temporaries, or selects
    where an input is interpolated explicitly. It includes `nir-lower-io`.
  }];
}

def LowerAtomicCounters : R600_Lowering<"r600-lower-atomic-counters"> {
  let summary = "Turns accesses to atomic counters into instructions of the global data share";
  let description = [{
    The counters that are used get the hardware's in order of binding and offset, from the option
    `firstCounter` on.
  }];
}

def LowerUniforms : R600_Lowering<"r600-lower-uniforms"> {
  let summary = "Makes push constants of OpenGL's loose uniforms";
}

def LowerImageFeatures : R600_Lowering<"r600-lower-image-features"> {
  let summary = "Lowers least levels of detail, sparse accesses, and descriptor arrays without a size";
  let description = [{
    A least level becomes a bias, and every texel is resident. An array without a size gets its share
    of the slots that are left, up to 16.
  }];
}

def ForwardInputs : R600_Lowering<"r600-forward-inputs"> {
  let summary = "Reads an array of inputs itself, and not a local copy of it";
}

def LowerGeometry : R600_Lowering<"r600-lower-geometry"> {
  let summary = "Fetches the inputs of a geometry shader from its ring, and counts its vertices";
  let description = [{ It comes after `r600-vectorize-io`. }];
}

def LowerTess : R600_Lowering<"r600-lower-tess"> {
  let summary = "Passes the inputs and outputs of tessellation through the local data share";
  let description = [{
    It comes after `r600-vectorize-io`, and also takes a vertex shader with the
    local role. A control shader, which must have one return, gives the tessellator its factors at
    the end. The third coordinate is 1 - u - v in triangles, and else 0.
  }];
}

def GeometryCopyShader : Pass<"r600-geometry-copy-shader", "::mlir::ModuleOp"> {
  let summary = "Puts after each geometry shader the vertex shader that empties its rings";
  let description = [{ That one does the exports and the stream output. }];
  let dependentDialects = ["::tepui::r600::R600Dialect"];
}

def Optimize : R600_Pass<"r600-optimize"> {
  let summary = "Numbers values, reorders inexact arithmetic, folds modifiers and erases dead code";
  let description = [{
    Instructions marked `exact` are only fused, which changes no bit. An atomic operation whose
    result is dead no longer returns one. A uniform that often meets other uniforms goes into a
    register, since a group reads only two halves of the constant cache.
  }];
}

def Schedule : R600_Pass<"r600-schedule"> {
  let summary = "Forms groups, dot products and clauses, and chooses channels";
  let description = [{
    First it inserts the copies that merges and vector sources need. A shader that has a schedule
    gets a new one.
  }];
}

def AllocateRegisters : R600_Pass<"r600-allocate-registers"> {
  let summary = "Gives values registers, and spills if there are too few";
  let description = [{
    A value that lives within one ALU clause takes a clause temporary if one is free. After
    spilling, the shader is scheduled again.
  }];
}
