// Shaders, functions and control flow.

include "dialects/nir/Types.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Nir_ShaderOp : Nir_Op<"shader", [IsolatedFromAbove, SymbolTable, NoRegionArguments]> {
  let summary = "One entry point, with all that it uses";
  let description = [{
    The body is the entry point's code. Variables and functions are ops in it, and a function
    sees the values that come before it. The sizes of shared and scratch memory are in bytes, and
    are set when variables of those modes get offsets. A kernel's `group_size` is the one that
    it requires, if any.
  }];
  let arguments = (ins StrAttr:$entry, EnumProp<Nir_Stage>:$stage,
      Nir_Default<Nir_ShaderFlags>:$flags, OptionalAttr<DenseI32ArrayAttr>:$groupSize,
      Nir_Number<>:$subgroupSize, Nir_Default<Nir_Primitive>:$inputPrimitive,
      Nir_Default<Nir_Primitive>:$outputPrimitive, Nir_Number<>:$outputVertices,
      Nir_Number<"1">:$invocations, Nir_Default<Nir_Spacing>:$spacing, Nir_Number<>:$sharedSize,
      Nir_Number<>:$scratchSize, OptionalAttr<DenseI32ArrayAttr>:$groupSizeHint,
      OptionalAttr<StrAttr>:$vecTypeHint);
  let regions = (region SizedRegion<1>:$region);
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "::llvm::StringRef":$entry, "Stage":$stage)>];
  let assemblyFormat = [{
    $stage $entry oilist(`flags` `(` $flags `)` | `group_size` custom<List>($groupSize)
      | `subgroup_size` $subgroupSize | `input` $inputPrimitive | `output` $outputPrimitive
      | `vertices` $outputVertices | `invocations` $invocations | `spacing` $spacing
      | `shared_size` $sharedSize | `scratch_size` $scratchSize
      | `group_size_hint` custom<List>($groupSizeHint) | `vec_type_hint` $vecTypeHint)
    attr-dict-with-keyword $region
  }];
  let extraClassDeclaration = [{
    ::mlir::Block *getBody() { return &getRegion().front(); }
    bool has(ShaderFlags flags) { return bitEnumContainsAny(getFlags(), flags); }
  }];
  let hasVerifier = 1;
}

def Nir_FuncOp : Nir_Op<"func", [Symbol, HasParent<"ShaderOp">]> {
  let summary = "A function";
  let description = [{
    Its parameters are the arguments of its first block. Only here may there be several blocks,
    joined by `nir.br` and `nir.cond_br`.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, TypeAttrOf<FunctionType>:$type);
  let regions = (region MinSizedRegion<1>:$region);
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}

def Nir_CallOp : Nir_Op<"call", [DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Calls a function of the same shader";
  let arguments = (ins FlatSymbolRefAttr:$callee, Variadic<Nir_Value>:$args);
  let results = (outs Variadic<Nir_Value>:$results);
  let assemblyFormat = "$callee `(` $args `)` attr-dict `:` functional-type($args, $results)";
}

// RegionBranchOpInterface cannot describe an exit from several levels, so it is left out.
class Nir_Construct<string mnemonic> : Nir_Op<mnemonic, [RecursiveMemoryEffects]> {
  let results = (outs Variadic<Nir_Value>:$results);
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
  let skipDefaultBuilders = 1;
}

def Nir_IfOp : Nir_Construct<"if"> {
  let summary = "Runs one of two regions";
  let description = [{
    Both regions always have a block; an `else` that only yields nothing is not printed. It is not
    a level that `nir.break` counts.
  }];
  let arguments = (ins I1:$condition);
  let regions = (region SizedRegion<1>:$thenRegion, SizedRegion<1>:$elseRegion);
  let builders = [OpBuilder<(ins "::mlir::TypeRange":$types, "::mlir::Value":$condition)>];
  let extraClassDeclaration = [{
    ::mlir::Block *getThen() { return &getThenRegion().front(); }
    ::mlir::Block *getElse() { return &getElseRegion().front(); }
  }];
}

def Nir_SwitchOp : Nir_Construct<"switch"> {
  let summary = "Runs the region that a value selects";
  let description = [{
    `labels[i]` selects the region `targets[i]`, and any other value selects the last region.
    Labels are extended with zeros. No case falls through. It is a level for `nir.break`.
  }];
  let arguments = (ins AnyTypeOf<[I8, I16, I32, I64]>:$selector, DenseI64ArrayAttr:$labels,
                       DenseI32ArrayAttr:$targets);
  let regions = (region VariadicRegion<SizedRegion<1>>:$cases);
  let builders = [OpBuilder<(ins "::mlir::TypeRange":$types, "::mlir::Value":$selector,
      "::llvm::ArrayRef<int64_t>":$labels, "::llvm::ArrayRef<int32_t>":$targets,
      "unsigned":$numCases)>];
}

def Nir_LoopOp : Nir_Construct<"loop"> {
  let summary = "Repeats until a `nir.break` leaves it";
  let description = [{
    The body's arguments start as `inits`. A `nir.yield` that ends the body, or a `nir.continue`,
    passes values to the continue region, where invocations reconverge. That region's `nir.yield`
    gives the body's next arguments. The results come from the breaks.
  }];
  let arguments = (ins Variadic<Nir_Value>:$inits);
  let regions = (region SizedRegion<1>:$bodyRegion, SizedRegion<1>:$continueRegion);
  let builders = [OpBuilder<(ins "::mlir::TypeRange":$types, "::mlir::ValueRange":$inits)>];
  let extraClassDeclaration = [{
    ::mlir::Block *getBody() { return &getBodyRegion().front(); }
    ::mlir::Block *getContinue() { return &getContinueRegion().front(); }
  }];
}

def Nir_ScopeOp : Nir_Construct<"scope"> {
  let summary = "A region that runs once, and that `nir.break` can leave";
  let regions = (region SizedRegion<1>:$region);
  let builders = [OpBuilder<(ins "::mlir::TypeRange":$types)>];
  let extraClassDeclaration = [{
    ::mlir::Block *getBody() { return &getRegion().front(); }
  }];
}

def Nir_YieldOp : Nir_Op<"yield", [Terminator, Pure]> {
  let summary = "Ends a region of `nir.if`, `nir.switch`, `nir.scope` or `nir.loop`";
  let arguments = (ins Variadic<Nir_Value>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
  let hasVerifier = 1;
}

// Jumps declare no effects, which means any: else upstream passes delete the `if` around one.
class Nir_Jump<string mnemonic> : Nir_Op<mnemonic, [Terminator]> {
  let arguments = (ins Variadic<Nir_Value>:$values, Nir_RequiredNumber:$levels);
  let assemblyFormat = "$levels attr-dict (`,` $values^ `:` type($values))?";
  let hasVerifier = 1;
}

def Nir_BreakOp : Nir_Jump<"break"> {
  let summary = "Leaves enclosing loops, scopes and switches; 1 is the innermost";
}

def Nir_ContinueOp : Nir_Jump<"continue"> {
  let summary = "Goes to the continue region of a loop; levels count as for `nir.break`";
}

def Nir_ReturnOp : Nir_Op<"return", [Terminator]> {
  let summary = "Leaves the function or the shader, from any depth";
  let arguments = (ins Variadic<Nir_Value>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
  let hasVerifier = 1;
}

def Nir_UnreachableOp : Nir_Op<"unreachable", [Terminator]> {
  let summary = "Is not reached; an invocation that reaches it all the same ends";
  let assemblyFormat = "attr-dict";
}

def Nir_BrOp : Nir_Op<"br", [Terminator, HasParent<"FuncOp">,
                             DeclareOpInterfaceMethods<BranchOpInterface>]> {
  let summary = "Jumps to a block, in a function that is not yet structured";
  let arguments = (ins Variadic<Nir_Value>:$values);
  let successors = (successor AnySuccessor:$dest);
  let assemblyFormat = "$dest (`(` $values^ `:` type($values) `)`)? attr-dict";
}

def Nir_CondBrOp : Nir_Op<"cond_br", [Terminator, HasParent<"FuncOp">,
                                      DeclareOpInterfaceMethods<BranchOpInterface>]> {
  let summary = "Jumps to one of two blocks that have no arguments";
  let arguments = (ins I1:$condition);
  let successors = (successor AnySuccessor:$trueDest, AnySuccessor:$falseDest);
  let assemblyFormat = "$condition `,` $trueDest `,` $falseDest attr-dict";
}
