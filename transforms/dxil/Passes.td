// The passes that prepare nir for DXIL. Each leaves a nir shader that computes the same.

include "mlir/Pass/PassBase.td"

class DXIL_Pass<string name> : Pass<name, "::tepui::nir::ShaderOp">;

def LowerWordMemory : DXIL_Pass<"dxil-lower-word-memory"> {
  let summary = "Reduces accesses by offset to the units that DXIL has";
  let description = [{
    Shared and scratch memory become single 32-bit words, uniform blocks and push constants whole
    rows of 16 bytes, and storage buffers up to four values of 16 or 32 bits. A store narrower than
    a word keeps its neighbours: by two atomics in shared and buffer memory, and by reading the word
    first in scratch memory.
  }];
}

def FlattenArrays : DXIL_Pass<"dxil-flatten-arrays"> {
  let summary = "Makes each private, shared and constant variable an array of scalars";
  let description = [{
    The element type is that of the variable's scalars if they agree, and otherwise an integer.
    Booleans and bytes are widened, and 64-bit values among others are split. An access that is known
    to be out of bounds is removed.
  }];
}

def SplitClipCull : DXIL_Pass<"dxil-split-clip-cull"> {
  let summary = "Declares clip and cull distances as signature elements of at most four";
  let description = "This is the part of `dxil-assign-signatures` that concerns them.";
  let dependentDialects = ["::tepui::dxil::DXILDialect"];
}

def SplitHull : DXIL_Pass<"dxil-split-hull"> {
  let summary = "Divides a tessellation control shader into a control-point and a patch part";
  let description = [{
    The result has one barrier. Before it, each invocation writes its own control point; after it,
    invocation 0 writes the patch outputs and memory. Neither part reads an output: one that needs
    the work of other invocations runs them all in a loop, once for each stretch between barriers.
  }];
}

def Legalize : DXIL_Pass<"dxil-legalize"> {
  let summary = "Removes what has no defined result and that the validator rejects";
  let description = [{
    Undefined values become zero, a division by constant zero gives all ones, and logarithms and arc
    functions of constants are folded. `convert-nir-to-dxil` includes these patterns, so that no
    later folding can undo them; it also completes partly written system outputs, and gives every
    loop an exit.
  }];
}

def SplitSamplers : DXIL_Pass<"dxil-split-samplers"> {
  let summary = "Makes a combined image and sampler two variables, and marks comparison samplers";
  let description = "A sampler variable that compares gets the attribute `dxil.comparison`.";
}

def LowerIntSamplers : DXIL_Pass<"dxil-lower-int-samplers"> {
  let summary = "Samples integer textures by a fetch";
  let description = [{
    It applies to the samplers whose state `dxil.options` gives. Others need shader model 6.7.
  }];
}

def LowerDiscard : DXIL_Pass<"dxil-lower-discard"> {
  let summary = "Turns terminate into demote and return";
  let description = [{
    The return is left out where a helper can do no harm: when no loop or subgroup operation follows.
  }];
}

def LowerSubgroups : DXIL_Pass<"dxil-lower-subgroups"> {
  let summary = "Expands the subgroup values and operations that DXIL lacks";
  let description = [{
    The subgroup's id and their number; inclusive scans; scans of minima, maxima and bits, and
    clustered reductions, by a loop over the lanes; and operations on bytes.
  }];
}

def LowerCoherent : DXIL_Pass<"dxil-lower-coherent"> {
  let summary = "Marks resources with coherent accesses, and expands the atomics that DXIL lacks";
  let description = [{
    An atomic load becomes an `or` with zero, a store an exchange, and arithmetic on floats a loop
    around compare-and-exchange.
  }];
}

def InferImageFormats : DXIL_Pass<"dxil-infer-image-formats"> {
  let summary = "Gives an image without a format the one that its atomics need";
}

def AdjustPosition : DXIL_Pass<"dxil-adjust-position"> {
  let summary = "Flips Y and Z and writes the view index as the layer, as `dxil.options` asks";
}

def AssignSignatures : Pass<"dxil-assign-signatures", "::mlir::ModuleOp"> {
  let summary = "Places the inputs and outputs of each shader, as `dxil.element` ops";
  let description = [{
    Alone, a stage follows the fixed map. With `link`, the shaders are the stages of a pipeline in
    order, and the rows between two of them are packed: varyings, then system values, then generated
    values. `convert-nir-to-dxil` uses the fixed map for a signature that has no elements yet.
  }];
  let options = [Option<"link", "link", "bool", "false", "Pack the rows between the shaders">];
  let dependentDialects = ["::tepui::dxil::DXILDialect"];
}
