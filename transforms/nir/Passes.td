// The passes of the nir dialect.

include "mlir/Pass/PassBase.td"

class Nir_Pass<string name> : Pass<name, "::tepui::nir::ShaderOp">;

class Nir_Cases<string name, string flag, string type, string description>
    : ListOption<name, flag, "::tepui::nir::" # type, description>;

//===-- Variables and I/O -------------------------------------------------------------------===//

defvar Nir_Units = [{::llvm::cl::values(
    clEnumValN(::tepui::nir::Unit::Slots, "slots", "Vectors of four words"),
    clEnumValN(::tepui::nir::Unit::Dwords, "dwords", "Words of 32 bits"),
    clEnumValN(::tepui::nir::Unit::Bytes, "bytes", "Bytes"))}];

def AssignLocations : Nir_Pass<"nir-assign-locations"> {
  let summary = "Gives each variable a driver location";
  let description = [{
    The variables of each mode follow one another from 0. Buffers and handles are numbered, each
    mode by itself, and take no room among the loose uniforms.

    ```mlir
    %a = nir.var : !nir.ptr<!nir.array<3 x f32>, uniform>
    %b = nir.var driver_location 3 : !nir.ptr<f32, uniform>
    ```
  }];
  let options = [
    Nir_Cases<"modes", "modes", "Mode", "By default input, output and uniform">,
    Option<"unit", "unit", "::tepui::nir::Unit", "::tepui::nir::Unit::Slots",
           "What a location counts", Nir_Units>];
}

def LowerIo : Nir_Pass<"nir-lower-io"> {
  let summary = "Turns accesses to inputs, outputs and uniforms into accesses by slot";
  let description = [{
    The vertex index stays apart, compact arrays are packed four to a slot, and a fragment input
    gets the position at which it is interpolated. Shared memory gets byte offsets, as from
    `nir-lower-explicit-io`.

    ```mlir
    %p = nir.deref %colors[%i, %two] : ...
    %x = nir.load %p : !nir.ptr<f32, input>
    // becomes
    %x = nir.load_io pixel %colors[0 + %i] component 2 : ...
    ```
  }];
  let options = [
    Nir_Cases<"modes", "modes", "Mode", "By default input and output">,
    Option<"unit", "uniform-unit", "::tepui::nir::Unit", "::tepui::nir::Unit::Slots",
           "What the offsets of loose uniforms count", Nir_Units>,
    Option<"perSample", "per-sample", "bool", "false", "Interpolate every input at the sample">,
    Option<"split64", "split-64", "bool", "false", "Access 64-bit values as pairs of words">];
}

def LowerExplicitIo : Nir_Pass<"nir-lower-explicit-io"> {
  let summary = "Turns accesses through pointers into accesses by address";
  let description = [{
    Constant parts of an address become its base, and the strides give the alignment of the rest.
    A type without a layout is packed naturally. Outside the `descriptor` and `bounded-global64`
    formats a pointer may also be merged, stored and cast to an integer.

    ```mlir
    %p = nir.deref %block[%one, %i] : ...
    %x = nir.load %p : !nir.ptr<f32, ssbo>
    // becomes
    %buffer = nir.descriptor %block[%zero] : ...
    %offset = nir.imul %i, %four : i32
    %x = nir.load_mem ssbo(%buffer : !nir.buffer)[16 + %offset : i32] align 4 : f32
    ```
  }];
  let options = [
    Nir_Cases<"modes", "modes", "Mode", "By default ubo, ssbo, push_constant and handle">,
    Option<"format", "format", "::tepui::nir::AddressFormat",
           "::tepui::nir::AddressFormat::Descriptor", "What an address is", [{::llvm::cl::values(
      clEnumValN(::tepui::nir::AddressFormat::Descriptor, "descriptor", "A descriptor and an offset"),
      clEnumValN(::tepui::nir::AddressFormat::Offset32, "offset32", "An offset"),
      clEnumValN(::tepui::nir::AddressFormat::Offset32As64, "offset32-as-64", "An offset in 64 bits"),
      clEnumValN(::tepui::nir::AddressFormat::Global32, "global32", "A 32-bit address"),
      clEnumValN(::tepui::nir::AddressFormat::Global64, "global64", "A 64-bit address"),
      clEnumValN(::tepui::nir::AddressFormat::BoundedGlobal64, "bounded-global64",
                 "A 64-bit address that is checked against the buffer's size"),
      clEnumValN(::tepui::nir::AddressFormat::IndexOffset, "index-offset",
                 "A buffer index and an offset, packed in 64 bits where they are one value"))}]>];
}

def LowerExplicitTypes : Nir_Pass<"nir-lower-explicit-types"> {
  let summary = "Gives variables byte offsets and a layout";
  let description = [{
    Each variable's offset is its driver location, and the totals go on the shader. With OpenCL's
    packing, offsets and strides are written into the types.

    ```mlir
    %a = nir.var : !nir.ptr<i8, shared>
    %b = nir.var driver_location 4 : !nir.ptr<vector<3xf32>, shared>
    ```
  }];
  let options = [
    Nir_Cases<"modes", "modes", "Mode", "By default shared, scratch, constant and kernel_input">,
    Option<"openCl", "opencl", "bool", "false", "Align vectors to their size, as OpenCL does">];
}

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
    Nir_Cases<"modes", "modes", "Mode", "By default all that can be written">,
    Option<"keepTables", "keep-tables", "bool", "false", "Leave variables that are only read">];
}

def LowerVarsToScratch : Nir_Pass<"nir-lower-vars-to-scratch"> {
  let summary = "Moves large, indirectly indexed local variables to scratch memory";
  let description = [{
    Only the mode changes; `nir-lower-explicit-types` and `nir-lower-explicit-io` give the offsets.
    A variable whose address is passed on or cast stays as it is.

    ```mlir
    %a = nir.var : !nir.ptr<!nir.array<100 x f32>, function>
    // becomes
    %a = nir.var : !nir.ptr<!nir.array<100 x f32>, scratch>
    ```
  }];
  let options = [Option<"threshold", "threshold", "unsigned", "64", "The bytes that may stay">];
}

def LowerIndirectDerefs : Nir_Pass<"nir-lower-indirect-derefs"> {
  let summary = "Replaces indirect indices into small arrays, matrices and vectors by selects";
  let description = [{
    A store to memory that others may see becomes a branch for each element. The vertex index of a
    per-vertex variable stays.

    ```mlir
    %p = nir.deref %a[%i]       //  %x0 = nir.load %a_0
    %x = nir.load %p            //  %x1 = nir.load %a_1
                                //  %c = nir.ieq %i, %one
                                //  %x = nir.select %c, %x1, %x0
    ```
  }];
  let options = [
    Nir_Cases<"modes", "modes", "Mode", "By default function and private">,
    Option<"maxLength", "max-length", "unsigned", "16",
           "The most elements that the indices of one access may choose among">];
}

def SplitUnaligned : Nir_Pass<"nir-split-unaligned"> {
  let summary = "Splits loads and stores that are aligned to less than their components";
  let description = [{
    ```mlir
    %x = nir.load_mem shared [0 + %at : i32] align 2 : f32
    // becomes
    %0 = nir.load_mem shared [0 + %at : i32] align 2 : i16
    %1 = nir.load_mem shared [2 + %at : i32] align 2 : i16
    %2 = nir.vec %0, %1 : i16
    %x = nir.bitcast %2 : (vector<2xi16>) -> f32
    ```
  }];
  let options = [Option<"enough", "enough", "unsigned", "8", "An alignment that suits every type">];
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

def LinkVaryings : Pass<"nir-link-varyings", "::mlir::ModuleOp"> {
  let summary = "Keeps only the varyings that one stage writes and the next reads";
  let description = [{
    The module's shaders are the stages of a pipeline, in order, before `nir-lower-io`. Components
    that the next stage does not read become undefined, and those that the stage before does not
    write are read as zero. A variable with no other component goes, and the rest close up their
    locations. Built-ins and stream output stay.

    ```mlir
    nir.shader vertex "v" {             //  nir.shader vertex "v" {
      %a = nir.var location 0 ...       //    %b = nir.var location 0 ...
      %b = nir.var location 5 ...
    nir.shader fragment "f" {           //  nir.shader fragment "f" {
      %b = nir.var location 5 ...       //    %b = nir.var location 0 ...
    ```
  }];
  let options = [Option<"keepLocations", "keep-locations", "bool", "false", "Leave the gaps">];
}

//===-- Optimisation and arithmetic ---------------------------------------------------------===//

def Specialize : Nir_Pass<"nir-specialize"> {
  let summary = "Resolves specialization constants, in array lengths and the group size too";
  let description = [{
    Values come from the attribute `nir.spec` on the shader or its module, by id; any other
    constant keeps its default. A number is converted to the constant's type, and must fit it. An
    unsigned integer (`ui64`) gives raw bits, as Vulkan does.

    ```mlir
    module attributes {nir.spec = {"0" = -3, "1" = 0.5, "2" = true}} { ... }
    ```
  }];
}

def Inline : Nir_Pass<"nir-inline"> {
  let summary = "Inlines every call";
  let description = [{
    The early returns of a function become breaks from a `nir.scope`. Recursion is an error, and so
    is a shader that would grow beyond 2,097,152 ops or nest more than 256 deep.
  }];
}

def LowerReturns : Nir_Pass<"nir-lower-returns"> {
  let summary = "Leaves one return, and only jumps that leave one level";
  let description = [{
    Early returns become breaks from a `nir.scope`. A jump over several levels notes its goal in a
    variable, which is tested after each level that it crosses; run `nir-vars-to-ssa` next. The
    returns of a shader stay if a function is defined after one, so inline first.

    ```mlir
    nir.loop {                  //  nir.loop {
      nir.loop {                //    nir.loop {
        nir.break 2             //      nir.store %pending, %goal
                                //      nir.break 1
      } ...                     //    } ...
                                //    nir.if %is_pending { nir.break 1 }
    } ...                       //  } ...
    ```
  }];
  let options = [Option<"keepLevels", "keep-levels", "bool", "false",
                        "The target has jumps over several levels">];
}

def Structurize : Nir_Pass<"nir-structurize"> {
  let summary = "Turns any graph of blocks into `nir.if`, `nir.loop` and `nir.scope`";
  let description = [{
    No code is copied: a cycle with several entries becomes a loop that first chooses among them.
    A value that is used after the region that comes to hold it goes through a variable, so run
    `nir-vars-to-ssa` next. It is an error if the result would nest more than 256 deep.

    ```mlir
    ^loop(%i: i32):                     //  nir.loop (%i: i32 = %zero) {
      nir.cond_br %done, ^end, ^next    //    nir.if %done { nir.break 1 }
    ^next:
      nir.br ^loop(%j : i32)            //    nir.continue 1, %j : i32
    ^end:                               //  } ...
    ```
  }];
}

def VarsToSsa : Nir_Pass<"nir-vars-to-ssa"> {
  let summary = "Turns function and private variables into values";
  let description = [{
    A variable is promoted if its address goes only to loads and stores and every index into an
    array is constant. Merges are made for each scalar, and only where a load needs one. Other
    structures are split into a variable for each member. Stores that nothing reads are erased, and
    an array that is only ever given constants becomes an initialised table.

    ```mlir
    nir.if %c {                 //  %x = nir.if %c -> f32 {
      nir.store %v, %a          //    nir.yield %a
    } else {                    //  } else {
      nir.store %v, %b          //    nir.yield %b
    }                           //  }
    %x = nir.load %v
    ```
  }];
}

def Optimize : Nir_Pass<"nir-optimize"> {
  let summary = "Folds, simplifies, numbers values and erases dead code";
  let description = [{
    The algebraic rules are the table in `transforms/nir/Rules.cpp`; one that may change an IEEE
    result leaves `exact` ops alone. Constant and needless control flow goes, a small `nir.if`
    becomes selects, one around a discard becomes its condition, and stores to neighbouring
    components of an output are joined.
  }];
}

def UnrollLoops : Nir_Pass<"nir-unroll-loops"> {
  let summary = "Unrolls loops whose trip count is known";
  let description = [{
    The count comes from running the loop's exit tests on its constants, so any arithmetic will do,
    and other exits are kept. The copies are folded as they are made. Inner loops come first, and
    are tried again in the copies of an outer one.

    ```mlir
    nir.loop (%i: i32 = %zero) {        //  nir.store %a_0, %x
      %done = nir.uge %i, %two          //  nir.store %a_1, %x
      nir.if %done { nir.break 1 }
      %p = nir.deref %a[%i]
      nir.store %p, %x
      ...
    ```
  }];
  let options = [
    Option<"maxTrips", "max-trips", "unsigned", "32", "The most times that a loop may repeat">,
    Option<"budget", "budget", "unsigned", "256", "The ops that all copies of a loop may have">,
    Option<"indirectBudget", "indirect-budget", "unsigned", "2048",
           "The same, where an index into a variable becomes a constant">,
    Nir_Cases<"modes", "modes", "Mode", "Those variables; by default function and private">];
}

def ReassociateMatrices : Nir_Pass<"nir-reassociate-matrices"> {
  let summary = "Turns (matrix x matrix) x vector into two products with vectors";
  let description = [{
    The same goes for a vector on the left. Exact arithmetic, which is all of it in a shader with an
    invariant output, keeps its order. It must come before vectors are split.
  }];
}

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

def LowerIdiv : Nir_Pass<"nir-lower-idiv"> {
  let summary = "Divides integers exactly without a divide instruction";
  let description = [{
    Division by a constant becomes a shift or a high multiplication, at any width. Other division
    of up to 32 bits starts from a float reciprocal.

    ```mlir
    %q = nir.udiv %x, %three : i32      //  %0 = nir.umul_high %x, %0xaaaaaaab : i32
                                        //  %q = nir.ushr %0, %one : i32
    ```
  }];
  let options = [Option<"constantsOnly", "constants-only", "bool", "false",
                        "Leave division by what is not constant">];
}

def LowerBitSize : Nir_Pass<"nir-lower-bit-size"> {
  let summary = "Widens narrow arithmetic, subgroup operations and merges to 32 bits";
  let description = [{
    Loads, stores and the like keep their types, with a conversion beside each. Halves are rounded
    after every op, by `f2half` and `half2f`.

    ```mlir
    %s = nir.iadd %x, %y : i8           //  %0 = nir.iadd %x32, %y32 : i32
    %r = nir.udiv %s, %y : i8           //  %1 = nir.iand %0, %255 : i32
                                        //  %2 = nir.udiv %1, %y32 : i32
                                        //  %r = nir.u2u %2 : (i32) -> i8
    ```
  }];
  let options = [Option<"also16", "also-16", "bool", "false", "Widen 16 bits as well as 8">];
}

def LowerInt64 : Nir_Pass<"nir-lower-int64"> {
  let summary = "Turns 64-bit integer arithmetic and merges into that of 32-bit pairs";
  let description = [{
    Loads, stores and subgroup operations keep their types, with a `bitcast` beside each. Division
    becomes a loop, so let `nir-lower-idiv` take the constant divisors first.

    ```mlir
    %r = nir.iadd %x, %y : i64          //  %low = nir.iadd %x0, %y0 : i32
                                        //  %0 = nir.iadd %x1, %y1 : i32
                                        //  %1 = nir.uadd_carry %x0, %y0 : i32
                                        //  %high = nir.iadd %0, %1 : i32
    ```
  }];
}

def LowerFp64 : Nir_Pass<"nir-lower-fp64"> {
  let summary = "Expands the double operations that a target lacks";
  let description = [{
    | Ops | From |
    | --- | --- |
    | `fneg`, `fabs`, `ftrunc` | 32-bit integers |
    | other rounding, `fmin`, `fmax` and what `nir-lower-alu` expands | double sums and comparisons |
    | `fdiv`, `frcp`, `fsqrt`, `frsq` | a float estimate and `ffma`, to within 1 ULP |
    | `fadd`, `fmul`, `ffma`, comparisons, conversions | 64-bit integers, correctly rounded |

    ```mlir
    %r = nir.ffloor %x : f64            //  %0 = nir.ftrunc %x : f64
                                        //  %1 = nir.flt %x, %0 : (f64, f64) -> i1
                                        //  %2 = nir.fadd %0, %minus_one : f64
                                        //  %r = nir.select %1, %2, %0 : (i1, f64, f64) -> f64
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
