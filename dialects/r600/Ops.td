// The r600 dialect and its ops.

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def R600_Dialect : Dialect {
  let name = "r600";
  let cppNamespace = "::tepui::r600";
  let summary = "Machine code of the R600 family, in SSA form";
  let description = [{
    A value is one word: one channel of one register. The same ops stand before scheduling, after
    it, and after allocation; each step only adds to what they say.
  }];
  let useDefaultAttributePrinterParser = 1;
}

def R600_TargetAttr : AttrDef<R600_Dialect, "Target"> {
  let mnemonic = "target";
  let summary = "A target of a `gpu.module`";
  let description = [{ `#r600.target` or `#r600.target<chip = "cayman">` }];
  let parameters = (ins StringRefParameter<"", "kDefaultChip.data()">:$chip);
  let assemblyFormat = "(`<` struct(params)^ `>`)?";
}

class R600_Op<string mnemonic, list<Trait> traits = []> : Op<R600_Dialect, mnemonic, traits>;

// A C++ structure that is held in the op, and is an attribute only in the generic form.
class R600_Record<string type> : Property<"::tepui::r600::" # type, type,
                                          "const ::tepui::r600::" # type # " &"> {
  let convertToAttribute = "return ::tepui::r600::toAttribute($_ctxt, $_storage);";
  let convertFromAttribute = "return ::tepui::r600::fromAttribute($_attr, $_storage, $_diag);";
  let hashProperty = "::tepui::r600::hashRecord($_storage)";
  let writeToMlirBytecode = "$_writer.writeAttribute(::tepui::r600::toAttribute($_ctxt, $_storage));";
  let readFromMlirBytecode = [{
    ::mlir::Attribute fields;
    if (::mlir::failed($_reader.readAttribute(fields)))
      return ::mlir::failure();
    return ::tepui::r600::fromAttribute(fields, $_storage, [&] { return $_reader.emitError(); });
  }];
}

def R600_ShaderOp : R600_Op<"shader", [IsolatedFromAbove, NoTerminator, SingleBlock,
                                       NoRegionArguments]> {
  let summary = "One shader: what becomes one object";
  let description = [{
    The dictionary is the object's metadata. `arrays` is the number of registers that are indexed;
    they are the highest of `gprs`.
  }];
  let arguments = (ins R600_Record<"ShaderInfo">:$info);
  let regions = (region SizedRegion<1>:$bodyRegion);
  let assemblyFormat = "custom<Info>($info) attr-dict-with-keyword $bodyRegion";
  let extraClassDeclaration = [{
    Metadata &getMetadata() { return getProperties().info.metadata; }
    const Chip &getChip() { return *findChip(getMetadata().chip); }
  }];
  let hasVerifier = 1;
}

// The operands are the sources that are values, and then what the op needs `with` them: state of
// the machine, of type `none`, or in a `nir.shader` the descriptors that will give its slots.
class R600_InstructionOp<string mnemonic>
    : R600_Op<mnemonic, [DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let arguments = (ins Variadic<AnyType>:$values, R600_Record<"Instruction">:$instruction);
  let results = (outs Variadic<AnyType>:$results);
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}

def R600_AluOp : R600_InstructionOp<"alu"> {
  let summary = "An ALU instruction, in one slot or several";
  let description = [{
    `%r = r600.alu y MULADD_IEEE(neg %a, pv %b, cb[1, 4]z) clamp 1 -> R2.y`

    The slot, `pv` (read from the previous group), bank swizzles and channels come from the
    scheduler, and registers from the allocator. A result of type `none` is the predicate, the
    address register or an entry in the queue of the local data share. Its users stay in its clause.
  }];
}

def R600_FetchOp : R600_InstructionOp<"fetch"> {
  let summary = "A texture, vertex or scratch fetch";
  let description = [{
    `%r:2 = r600.fetch SAMPLE(%u, %v, _, _) mask 9 resource 18`

    Four more sources are the offsets of a gather, and eight more the gradients of a sample.
  }];
}

def R600_ExportOp : R600_InstructionOp<"export"> {
  let summary = "Exports a pixel, a position or a parameter";
  let description = [{ `r600.export(%x, %y, 0, 1.0) base 60 target 1` }];
}

def R600_ScratchOp : R600_InstructionOp<"scratch"> {
  let summary = "Writes an element of scratch memory";
  let description = [{ It is `base`, or a fifth source if there is one. }];
}

def R600_StreamOp : R600_InstructionOp<"stream"> {
  let summary = "Writes a vector to a ring or to a buffer of stream output";
  let description = [{
    `r600.stream MEM_RING(%x, %y, _, _, %element) base 4`

    `base` counts words, and the fifth source, if there is one, vectors.
  }];
}

def R600_RatOp : R600_InstructionOp<"rat"> {
  let summary = "Writes to a storage buffer or image, or does an atomic operation there";
  let description = [{ It has four sources of data, and then four of the address. }];
}

def R600_ControlOp : R600_InstructionOp<"control"> {
  let summary = "A control-flow instruction without operands, such as WAIT_ACK";
  let description = [{ `target` is the stream of EMIT_VERTEX and CUT_VERTEX. }];
}

def R600_InputOp : R600_InstructionOp<"input"> {
  let summary = "The channels that the register `base` holds at the start";
  let description = [{ A `r600.shader` starts with these. In a `nir.shader` they stand anywhere. }];
}

def R600_DriverOp : R600_Op<"driver", [Pure]> {
  let summary = "In a `nir.shader`, a word of a driver constant";
  let description = [{ `%w = r600.driver "clipPlanes"[3] : f32` }];
  let arguments = (ins StrAttr:$kind, I32Attr:$word, Optional<AnyType>:$image);
  let results = (outs AnyTypeOf<[I32, F32]>:$result);
  let assemblyFormat = [{
    $kind `[` $word `]` (`of` `(` $image^ `:` type($image) `)`)? attr-dict `:` type($result)
  }];
  let hasVerifier = 1;
}

def R600_UndefOp : R600_Op<"undef", [Pure]> {
  let summary = "Passed to a merge whose result is not read on this path";
  let results = (outs I32:$result);
  let assemblyFormat = "attr-dict";
  let hasVerifier = 1;
}

def R600_ClauseOp : R600_Op<"clause"> {
  let summary = "Starts a clause: the groups or fetches that follow";
  let assemblyFormat = "attr-dict";
}

def R600_GroupOp : R600_Op<"group"> {
  let summary = "Starts a group: the ALU instructions that follow, which all read before any writes";
  let assemblyFormat = "attr-dict";
}

// From scheduling on, what is passed to a result or an argument shares its place.
class R600_Construct<string mnemonic> : R600_Op<mnemonic, [RecursiveMemoryEffects]> {
  let results = (outs Variadic<I32>:$results);
  let hasVerifier = 1;
}

def R600_IfOp : R600_Construct<"if"> {
  let summary = "Runs the first region where the predicate, set just before, holds";
  let arguments = (ins NoneType:$predicate, IntArrayProp<I32Prop>:$places);
  let regions = (region SizedRegion<1>:$thenRegion, SizedRegion<1>:$elseRegion);
  let assemblyFormat = [{
    $predicate (`:` type($results)^)? `` custom<Places>($places) attr-dict-with-keyword $thenRegion
    `else` $elseRegion
  }];
}

def R600_LoopOp : R600_Construct<"loop"> {
  let summary = "Repeats until a `r600.break`; the places are those of the results, then the arguments";
  let arguments = (ins Variadic<I32>:$inits, IntArrayProp<I32Prop>:$places);
  let regions = (region SizedRegion<1>:$bodyRegion);
  let assemblyFormat = [{
    `(` $inits `)` (`:` type($results)^)? `` custom<Places>($places) attr-dict-with-keyword
    $bodyRegion
  }];
}

class R600_Terminator<string mnemonic, list<Trait> traits>
    : R600_Op<mnemonic, traits # [Terminator]> {
  let arguments = (ins Variadic<I32>:$values);
  let assemblyFormat = "attr-dict $values";
  let hasVerifier = 1;
}

def R600_YieldOp : R600_Terminator<"yield", [Pure]> {
  let summary = "Gives the results of `r600.if`, or the next arguments of `r600.loop`";
}

def R600_BreakOp : R600_Terminator<"break", []> {
  let summary = "Leaves the innermost loop, and gives its results";
}
