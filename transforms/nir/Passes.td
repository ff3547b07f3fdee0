// The passes of the nir dialect.

include "mlir/Pass/PassBase.td"

class Nir_Pass<string name> : Pass<name, "::tepui::nir::ShaderOp">;

class Nir_Cases<string name, string flag, string type, string description>
    : ListOption<name, flag, "::tepui::nir::" # type, description,
                 "::tepui::nir::AllCases<::tepui::nir::" # type # ">()">;

//===-- Variables and I/O -------------------------------------------------------------------===//

def LowerIoToTemporaries : Nir_Pass<"nir-lower-io-to-temporaries"> {
  let summary = "Replaces inputs and outputs by private variables that are copied in and out";
  let description = [{
    An output that is read back becomes a private variable, which is copied to the output at each
    return or, in a geometry shader, at each vertex of its stream. An input is copied at entry.
    The outputs of a tessellation control shader, per-vertex inputs, inputs of `nir.interpolate`
    and variables whose address is passed on stay as they are, so inline first.

    ```mlir
    nir.store %out, %x          //  nir.store %temporary, %x
    %y = nir.load %out          //  %y = nir.load %temporary
                                //  %last = nir.load %temporary
                                //  nir.store %out, %last
    nir.return                  //  nir.return
    ```
  }];
  let options = [
    Option<"allOutputs", "all-outputs", "bool", "false", "Replace every output">,
    Nir_Cases<"indirect", "indirect", "Mode", "Modes that the target cannot index indirectly">];
}

def LowerInitializers : Nir_Pass<"nir-lower-initializers"> {
  let summary = "Turns the initial values of variables into stores";
  let description = [{
    Large zeroed arrays are cleared in a loop. The invocations of a group share the work of
    clearing shared memory, and then meet at a barrier.

    ```mlir
    %v = nir.var init [7] : !nir.ptr<i32, private>
    // becomes
    %v = nir.var : !nir.ptr<i32, private>
    nir.store %v, %seven : !nir.ptr<i32, private>
    ```
  }];
  let options = [
    Nir_Cases<"modes", "modes", "Mode", "By default function, private, output and shared">,
    Option<"keepTables", "keep-tables", "bool", "false", "Leave variables that are only read">];
}

def LowerMemcpy : Nir_Pass<"nir-lower-memcpy"> {
  let summary = "Turns `nir.copy` into loads and stores";
  let description = [{
    An object is copied by its scalars and vectors, and a number of bytes by words and then bytes.
    What is large, or of unknown size, is copied in a loop.

    ```mlir
    nir.copy %to, %from         //  %0 = nir.deref %from[%zero]
                                //  %1 = nir.load %0
                                //  %2 = nir.deref %to[%zero]
                                //  nir.store %2, %1    and so on
    ```
  }];
}

def LowerSystemValues : Nir_Pass<"nir-lower-system-values"> {
  let summary = "Derives system values from those that a target has";
  let description = [{
    64-bit ids always come from 32-bit ones, and a known group or subgroup size is a constant.

    | Derived | From |
    | --- | --- |
    | `vertex_index`, `instance_index`, `workgroup_id` | their `_zero_base` forms and their bases |
    | `base_vertex` | `is_indexed`, `first_vertex` |
    | `global_id` | `workgroup_id`, `workgroup_size`, `local_id`; in a kernel, `global_offset` |
    | `local_index` | `local_id`, `workgroup_size` |
    | `global_size` | `num_workgroups`, `workgroup_size` |
    | the subgroup masks | `subgroup_lane`, `subgroup_size` |

    ```mlir
    %i = nir.system_value vertex_index  //  %id = nir.system_value vertex_index_zero_base
                                        //  %first = nir.system_value first_vertex
                                        //  %i = nir.iadd %id, %first
    ```
  }];
  let options = [
    Nir_Cases<"derived", "derived", "SystemValue", "Values to derive; by default all that can be">,
    Nir_Cases<"zero", "zero", "SystemValue", "Values that are zero">];
}

//===-- Optimisation and arithmetic ---------------------------------------------------------===//

def Scalarize : Nir_Pass<"nir-scalarize"> {
  let summary = "Splits vector arithmetic, derivatives, subgroup operations and merges";
  let description = [{
    Ops that do not work on each component (`fdot`, packing, `bitcast` between shapes) stay whole.

    ```mlir
    %r = nir.fneg %v : vector<2xf32>    //  %x = nir.fneg %v0 : f32
                                        //  %y = nir.fneg %v1 : f32
                                        //  %r = nir.vec %x, %y : f32
    ```
  }];
  let options = [Nir_Cases<"keep", "keep", "Alu", "More arithmetic that stays whole">];
}

def LowerAlu : Nir_Pass<"nir-lower-alu"> {
  let summary = "Expands arithmetic that a target lacks";
  let description = [{
    The expansions are scalar, and as precise as Vulkan demands. Conversions lose their rounding
    modes and saturation. Of `bitcast`, only casts between scalars remain, and those between a
    64-bit scalar and `vector<2xi32>`.

    ```mlir
    %r = nir.fpow %x, %y : f32          //  %0 = nir.flog2 %x : f32
                                        //  %1 = nir.fmul %y, %0 : f32
                                        //  %r = nir.fexp2 %1 : f32
    ```
  }];
  let options = [Nir_Cases<"ops", "ops", "Alu", "Ops to expand; by default all that can be">];
}

def LowerTex : Nir_Pass<"nir-lower-tex"> {
  let summary = "Takes from texture operations what a target lacks";
  let description = [{
    ```mlir
    nir.tex sample %image sampler %s coord(%x : f32) projector %q
    // becomes
    %0 = nir.fdiv %x, %q : f32
    nir.tex sample %image sampler %s coord(%0 : f32)
    ```
  }];
  let options = [
    Option<"projectors", "projectors", "bool", "true", "Divide by the projector">,
    Option<"fetchOffsets", "fetch-offsets", "bool", "true", "Add a fetch's offset to its texel">,
    Option<"gatherOffsets", "gather-offsets", "bool", "true", "Gather once for each of 4 offsets">,
    Option<"implicitLod", "implicit-lod", "bool", "true", "Use level 0 without derivatives">,
    Option<"rectangles", "rectangles", "bool", "true", "Make rectangle textures 2D">];
}
