// What the pipeline around a shader provides: system values, images, and the other invocations.

include "dialects/nir/Types.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

// The result depends on which invocations run it. As a read, it is deleted when unused, but is
// neither moved nor merged across control flow.
defvar Nir_Convergent = MemoryEffects<[MemRead]>;

def Nir_SystemValueOp : Nir_Op<"system_value", [Pure]> {
  let summary = "A value that the pipeline provides, with Vulkan's meaning";
  let description = [{
    `vertex_index`, `instance_index` and `workgroup_id` include their bases: `first_vertex` (the
    vertex offset of an indexed draw), `base_instance` and `base_workgroup`. `base_vertex` is
    OpenGL's, which is 0 unless the draw `is_indexed`. Ids of a kernel may be 64 bits wide.
  }];
  let arguments = (ins EnumProp<Nir_SystemValue>:$kind);
  let results = (outs Nir_Numeric:$result);
  let builders = [OpBuilder<(ins "SystemValue":$kind),
      [{ build($_builder, $_state, getTypeOf($_builder.getContext(), kind), kind); }]>];
  let assemblyFormat = "$kind attr-dict `:` type($result)";
  let extraClassDeclaration = [{
    static ::mlir::Type getTypeOf(::mlir::MLIRContext *context, SystemValue kind);
  }];
  let hasVerifier = 1;
}

def Nir_TexOp : Nir_Op<"tex", [AttrSizedOperandSegments,
                               DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "Samples, gathers from or fetches from a texture, or asks about any image";
  let description = [{
    `coord` has exactly the image's coordinates and then its layer. A `sample` with neither `lod`
    nor gradients has an implicit level of detail. `offsets` is the four pairs of a gather, and
    `component` its channel. A texel has four components, a compared `sample` one. `size` counts
    whole cubes. `query_lod` gives the level accessed and the level computed. `residency` is for
    `nir.is_resident`.
  }];
  let arguments = (ins EnumProp<Nir_Tex>:$kind, Nir_Image:$image, Optional<Nir_Sampler>:$sampler,
      Optional<Nir_Numeric>:$coord, Optional<F32>:$projector, Optional<F32>:$comparator,
      Optional<F32>:$bias, Optional<Nir_Scalar>:$lod, Optional<Nir_Numeric>:$ddx,
      Optional<Nir_Numeric>:$ddy, Optional<Nir_Numeric>:$offset, Optional<Nir_Numeric>:$offsets,
      Optional<F32>:$minLod, Optional<I32>:$sample, Nir_Number<>:$component);
  let results = (outs Nir_Numeric:$result, Optional<I32>:$residency);
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "::mlir::TypeRange":$types, "const TexArgs &":$args)>];
  let assemblyFormat = [{
    $kind $image oilist(`sampler` $sampler | `coord` `(` $coord `:` type($coord) `)`
      | `projector` $projector | `comparator` $comparator | `bias` $bias
      | `lod` `(` $lod `:` type($lod) `)` | `ddx` `(` $ddx `:` type($ddx) `)`
      | `ddy` `(` $ddy `:` type($ddy) `)` | `offset` `(` $offset `:` type($offset) `)`
      | `offsets` `(` $offsets `:` type($offsets) `)` | `min_lod` $minLod | `sample` $sample
      | `component` $component) attr-dict `:` qualified(type($image)) `->` type($result)
      (`,` type($residency)^)?
  }];
  let extraClassDeclaration = [{
    TexArgs getArgs();
    bool hasImplicitLod() {
      return getKind() == Tex::QueryLod || (getKind() == Tex::Sample && !getLod() && !getDdx());
    }
  }];
  let hasVerifier = 1;
}

def Nir_IsResidentOp : Nir_Op<"is_resident", [NoMemoryEffect]> {
  let summary = "Whether all texels of a sparse access were resident";
  let arguments = (ins I32:$residency);
  let results = (outs I1:$result);
  let assemblyFormat = "$residency attr-dict";
}

def Nir_ImageLoadOp : Nir_Op<"image_load", [MemoryEffects<[MemRead]>]> {
  let summary = "Reads four components of a storage image or input attachment";
  let description = [{
    A cube has three coordinates, arrayed or not; the last counts faces. Those of an input
    attachment are relative to the fragment.
  }];
  let arguments = (ins Nir_Image:$image, Nir_Numeric:$coord, Optional<I32>:$sample,
                       Nir_Default<Nir_Access>:$access);
  let results = (outs Nir_Numeric:$result, Optional<I32>:$residency);
  let assemblyFormat = [{
    ($access^)? $image `[` $coord `]` (`sample` $sample^)? attr-dict `:` qualified(type($image)) `,`
    type($coord) `->` type($result) (`,` type($residency)^)?
  }];
  let hasVerifier = 1;
}

def Nir_ImageStoreOp : Nir_Op<"image_store", [MemoryEffects<[MemWrite]>]> {
  let summary = "Writes four components to a storage image";
  let arguments = (ins Nir_Image:$image, Nir_Numeric:$coord, Nir_Numeric:$value,
                       Optional<I32>:$sample, Nir_Default<Nir_Access>:$access);
  let assemblyFormat = [{
    ($access^)? $image `[` $coord `]` (`sample` $sample^)? `,` $value attr-dict `:`
    qualified(type($image)) `,` type($coord) `,` type($value)
  }];
  let hasVerifier = 1;
}

def Nir_ImageAtomicOp : Nir_Op<"image_atomic", [MemoryEffects<[MemRead, MemWrite]>,
                                                AttrSizedOperandSegments]> {
  let summary = "`nir.atomic` on a texel";
  let arguments = (ins EnumProp<Nir_Atomic>:$kind, Nir_Image:$image, Nir_Numeric:$coord,
                       Optional<I32>:$sample, Variadic<Nir_Scalar>:$data);
  let results = (outs Nir_Scalar:$result);
  let assemblyFormat = [{
    $kind $image `[` $coord `]` (`sample` $sample^)? (`(` $data^ `:` type($data) `)`)? attr-dict `:`
    qualified(type($image)) `,` type($coord) `->` type($result)
  }];
  let hasVerifier = 1;
}

def Nir_DerivativeOp : Nir_Op<"derivative", [Nir_Convergent, AllTypesMatch<["value", "result"]>]> {
  let summary = "The difference of a value across a quad";
  let arguments = (ins EnumProp<Nir_Derivative>:$kind, Nir_Numeric:$value);
  let results = (outs Nir_Numeric:$result);
  let assemblyFormat = "$kind $value attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def Nir_DiscardOp : Nir_Op<"discard"> {
  let summary = "If the condition holds, makes the fragment a helper (`demote`) or ends it";
  let arguments = (ins EnumProp<Nir_Discard>:$kind, I1:$condition);
  let assemblyFormat = "$kind `if` $condition attr-dict";
}

def Nir_IsHelperOp : Nir_Op<"is_helper", [Nir_Convergent]> {
  let summary = "Whether the fragment is a helper now";
  let results = (outs I1:$result);
  let assemblyFormat = "attr-dict";
}

def Nir_BarrierOp : Nir_Op<"barrier"> {
  let summary = "Waits for the invocations of `execution`, and orders memory for those of `memory`";
  let arguments = (ins Nir_Default<Nir_Scope>:$execution, Nir_Default<Nir_Scope>:$memory,
                       Nir_Default<Nir_Memories>:$memories);
  let assemblyFormat = [{
    oilist(`execution` `(` $execution `)` | `memory` `(` $memory `)` | `on` `(` $memories `)`)
    attr-dict
  }];
}

def Nir_EmitVertexOp : Nir_Op<"emit_vertex"> {
  let summary = "Emits the outputs as a vertex; they are undefined afterwards";
  let arguments = (ins Nir_RequiredNumber:$stream);
  let assemblyFormat = "$stream attr-dict";
}

def Nir_EndPrimitiveOp : Nir_Op<"end_primitive"> {
  let summary = "Ends the strip of a stream";
  let arguments = (ins Nir_RequiredNumber:$stream);
  let assemblyFormat = "$stream attr-dict";
}

def Nir_SubgroupOp : Nir_Op<"subgroup", [Nir_Convergent]> {
  let summary = "Votes, or reads a value from another lane";
  let description = [{
    `elect` has no operand. `broadcast` (whose lane is uniform), `shuffle` and `quad_broadcast` take
    a value and a lane, and the others a value. `ballot` gives a `vector<4xi32>`.
  }];
  let arguments = (ins EnumProp<Nir_Subgroup>:$kind, Variadic<Nir_Numeric>:$args);
  let results = (outs Nir_Numeric:$result);
  let assemblyFormat = "$kind `(` $args `)` attr-dict `:` functional-type($args, $result)";
  let hasVerifier = 1;
}

def Nir_ScanOp : Nir_Op<"scan", [Nir_Convergent, AllTypesMatch<["value", "result"]>]> {
  let summary = "Combines a value over the active lanes, or over clusters of them";
  let arguments = (ins EnumProp<Nir_Scan>:$kind, EnumProp<Nir_Combine>:$combine, Nir_Numeric:$value,
                       Nir_Number<>:$cluster);
  let results = (outs Nir_Numeric:$result);
  let assemblyFormat = "$kind $combine $value (`cluster` $cluster^)? attr-dict `:` type($result)";
  let extraClassDeclaration = [{
    Alu getOpcode();
    /// The bits of the scalar that changes nothing when it is combined.
    uint64_t getIdentity();
  }];
  let hasVerifier = 1;
}
