// The dxil dialect, its types and its ops.

#ifndef TEPUI_DXIL_OPS_TD
#define TEPUI_DXIL_OPS_TD

include "dialects/dxil/Enums.td"
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def DXIL_Dialect : Dialect {
  let name = "dxil";
  let cppNamespace = "::tepui::dxil";
  let summary = "The DirectX Intermediate Language";
  let description = [{
    DXIL one to one: scalar instructions in a control-flow graph, with all that a container says
    about the shader.
  }];
  let useDefaultTypePrinterParser = 1;
  let useDefaultAttributePrinterParser = 1;
}

class DXIL_OptionsHolder<string name> : AttrDef<DXIL_Dialect, name> {
  let mnemonic = !tolower(name);
  let parameters = (ins AttrOrTypeParameter<"::tepui::dxil::Options", "",
                                            "const ::tepui::dxil::Options &">:$value);
  let hasCustomAssemblyFormat = 1;
}

def DXIL_OptionsAttr : DXIL_OptionsHolder<"Options"> {
  let summary = "The caller's choices, as the attribute `dxil.options` of a shader or its module";
  let description = [{ `#dxil.options<model = "6.6", flip_y = always>` }];
}

def DXIL_TargetAttr : DXIL_OptionsHolder<"Target"> {
  let summary = "A target of a `gpu.module`, with the fields of `#dxil.options`";
  let description = [{ `#dxil.target` or `#dxil.target<model = "6.6">` }];
}

class DXIL_Type<string name, string text> : TypeDef<DXIL_Dialect, name> {
  let mnemonic = !tolower(name);
  let summary = text;
}
def DXIL_Resource : DXIL_Type<"Resource", "a range of registers">;
def DXIL_Handle : DXIL_Type<"Handle", "one resource of a range">;
def DXIL_Array : DXIL_Type<"Array", "an array in memory">;
def DXIL_Pointer : DXIL_Type<"Pointer", "the address of an element of an array">;
def DXIL_Scalar : AnyTypeOf<[I1, I16, I32, I64, F16, F32, F64], "a DXIL scalar">;

// A C++ structure that names its fields (Record.h), held in the op.
class DXIL_Record<string type> : Property<"::tepui::dxil::" # type, type,
                                          "const ::tepui::dxil::" # type # " &"> {
  let convertToAttribute = "return ::tepui::dxil::encodeField($_ctxt, $_storage);";
  let convertFromAttribute = "return ::tepui::dxil::decodeField($_attr, $_storage, $_diag);";
  let hashProperty = "hash_value($_storage)";
  let writeToMlirBytecode =
      "$_writer.writeAttribute(::tepui::dxil::encodeField($_ctxt, $_storage));";
  let readFromMlirBytecode = [{
    ::mlir::Attribute fields;
    if (::mlir::failed($_reader.readAttribute(fields)))
      return ::mlir::failure();
    return ::tepui::dxil::decodeField(fields, $_storage, [&] { return $_reader.emitError(); });
  }];
}

def DXIL_Bits : IntProp<"uint64_t"> {
  let convertToAttribute = "return ::tepui::dxil::encodeField($_ctxt, $_storage);";
  let convertFromAttribute = "return ::tepui::dxil::decodeField($_attr, $_storage, $_diag);";
}

class DXIL_Op<string mnemonic, list<Trait> traits = []> : Op<DXIL_Dialect, mnemonic, traits>;

//===-- Declarations ------------------------------------------------------===//

def DXIL_ShaderOp : DXIL_Op<"shader", [IsolatedFromAbove, NoTerminator, SingleBlock,
                                       NoRegionArguments]> {
  let summary = "One shader: what becomes one container";
  let description = [{
    Holds signature elements, resources, shared and constant arrays, the entry function and, in a
    hull shader, the patch-constant function after it. Its verifier has the rules of Microsoft's
    validator.

    ```mlir
    dxil.shader <name = main, stage = compute, threads = [64, 1, 1]> {
      dxil.function {
        dxil.return
      }
    }
    ```
  }];
  let arguments = (ins DXIL_Record<"ShaderInfo">:$info);
  let regions = (region SizedRegion<1>:$bodyRegion);
  let assemblyFormat = "custom<Record>($info) attr-dict-with-keyword $bodyRegion";
  let hasRegionVerifier = 1;
}

def DXIL_FunctionOp : DXIL_Op<"function", [HasParent<"ShaderOp">, NoRegionArguments]> {
  let summary = "A control-flow graph, whose block arguments are the phis";
  let regions = (region MinSizedRegion<1>:$body);
  let assemblyFormat = "attr-dict-with-keyword $body";
}

def DXIL_ElementOp : DXIL_Op<"element"> {
  let summary = "An element of the input, output or patch-constant signature";
  let description = "Calls name an element by its position among those of its signature.";
  let arguments = (ins DXIL_Record<"Element">:$info);
  let assemblyFormat = "custom<Record>($info) attr-dict";
}

def DXIL_ResourceOp : DXIL_Op<"resource", [Pure]> {
  let summary = "A range of resource registers";
  let arguments = (ins DXIL_Record<"Resource">:$info);
  let results = (outs DXIL_Resource:$result);
  let assemblyFormat = "custom<Record>($info) attr-dict";
}

def DXIL_ArrayOp : DXIL_Op<"array"> {
  let summary = "An array of scalars in private, constant or group-shared memory";
  let description = "A private array stands in the entry block of its function.";
  let arguments = (ins DXIL_Record<"Array">:$info);
  let results = (outs Res<DXIL_Array, "", [MemAlloc]>:$result);
  let assemblyFormat = "custom<Record>($info) attr-dict";
  let hasVerifier = 1;
}

//===-- Instructions ------------------------------------------------------===//

def DXIL_ConstantOp : DXIL_Op<"constant", [Pure]> {
  let summary = "A scalar constant, held as its bits";
  let arguments = (ins DXIL_Bits:$bits);
  let results = (outs DXIL_Scalar:$result);
  let hasCustomAssemblyFormat = 1;
}

def DXIL_BinaryOp : DXIL_Op<"binary", [Pure, AllTypesMatch<["lhs", "rhs", "result"]>]> {
  let summary = "An LLVM binary operator";
  let description = "A float operation has the fast-math flag unless it is `precise`.";
  let arguments = (ins EnumProp<DXIL_BinaryKind>:$kind, UnitProp:$precise, DXIL_Scalar:$lhs,
                   DXIL_Scalar:$rhs);
  let results = (outs DXIL_Scalar:$result);
  let assemblyFormat = "$kind (`precise` $precise^)? $lhs `,` $rhs attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def DXIL_CompareOp : DXIL_Op<"compare", [Pure, AllTypesMatch<["lhs", "rhs"]>]> {
  let summary = "An integer or float comparison";
  let arguments = (ins EnumProp<DXIL_Predicate>:$predicate, DXIL_Scalar:$lhs, DXIL_Scalar:$rhs);
  let results = (outs I1:$result);
  let assemblyFormat = "$predicate $lhs `,` $rhs attr-dict `:` type($lhs)";
  let hasVerifier = 1;
}

def DXIL_CastOp : DXIL_Op<"cast", [Pure]> {
  let summary = "A conversion between scalar types";
  let arguments = (ins EnumProp<DXIL_CastKind>:$kind, DXIL_Scalar:$input);
  let results = (outs DXIL_Scalar:$result);
  let assemblyFormat = "$kind $input attr-dict `:` type($input) `to` type($result)";
  let hasVerifier = 1;
}

def DXIL_SelectOp : DXIL_Op<"select", [Pure, AllTypesMatch<["ifTrue", "ifFalse", "result"]>]> {
  let summary = "One of two values";
  let arguments = (ins I1:$condition, DXIL_Scalar:$ifTrue, DXIL_Scalar:$ifFalse);
  let results = (outs DXIL_Scalar:$result);
  let assemblyFormat = "operands attr-dict `:` type($result)";
}

def DXIL_CallOp : DXIL_Op<"call", [DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "A call of a dx.op operation";
  let description = [{
    An argument is a value, an integer or `undef`. An operation that returns a structure has a
    result for each member, and only those that are used are extracted. The overload follows the
    name where there is a choice.

    ```mlir
    %x = dxil.call LoadInput.f32(0, 0, 2, undef)
    %row:4 = dxil.call CBufferLoadLegacy.f32(%handle, 3)
    %y = dxil.call precise FMad.f32(%x, %row#0, %row#1)
    ```

    | Opcode | Operation | Overloads | Arguments | Model | Stages |
    | --- | --- | --- | --- | --- | --- |
    }] # !interleave(!foreach(op, operations, op.documentation), "\n    ") # "\n";
  let arguments = (ins DXIL_Record<"Call">:$info, Variadic<AnyType>:$values);
  let results = (outs Variadic<AnyType>:$members);
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    Opcode getOpcode() { return getInfo().opcode; }
    const OperationInfo &getOperationInfo() { return getOperationInfo(getOpcode()); }
    static const OperationInfo &getOperationInfo(Opcode opcode);

    /// The argument at `position`, which does not count the opcode.
    Argument getArgument(unsigned position);
  }];
  let extraClassDefinition = [{
    const OperationInfo &$cppClass::getOperationInfo(Opcode opcode) {
      static constexpr OperationInfo table[] = { }] #
          !interleave(!foreach(op, operations, op.row), ",\n") # [{ };
      static constexpr auto positions = indexByOpcode(table);
      return table[positions[unsigned(opcode)]];
    }
  }];
}

def DXIL_HandleOp : DXIL_Op<"handle", [Pure]> {
  let summary = "The handle of one register of a range";
  let description = [{
    The index is the number of the register; without one it is the first of the range. This is
    `createHandle` before shader model 6.6, and from then on `createHandleFromBinding` followed by
    `annotateHandle`.
  }];
  let arguments = (ins UnitProp:$nonUniform, DXIL_Resource:$resource, Optional<I32>:$index);
  let results = (outs DXIL_Handle:$result);
  let assemblyFormat = "$resource (`[` $index^ `]`)? (`nonuniform` $nonUniform^)? attr-dict";
  let hasVerifier = 1;
}

def DXIL_AddressOp : DXIL_Op<"address", [Pure]> {
  let summary = "The address of an element of an array (`getelementptr`)";
  let arguments = (ins DXIL_Array:$array, I32:$index);
  let results = (outs DXIL_Pointer:$result);
  let assemblyFormat = "$array `[` $index `]` attr-dict";
  let hasVerifier = 1;
}

def DXIL_LoadOp : DXIL_Op<"load"> {
  let summary = "Reads an element of an array";
  let arguments = (ins Arg<DXIL_Pointer, "", [MemRead]>:$address);
  let results = (outs DXIL_Scalar:$result);
  let assemblyFormat = "$address attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def DXIL_StoreOp : DXIL_Op<"store"> {
  let summary = "Writes an element of an array";
  let arguments = (ins Arg<DXIL_Pointer, "", [MemWrite]>:$address, DXIL_Scalar:$value);
  let assemblyFormat = "$address `,` $value attr-dict `:` type($value)";
  let hasVerifier = 1;
}

def DXIL_AtomicOp : DXIL_Op<"atomic"> {
  let summary = "An atomic operation on group-shared memory, which gives the old value";
  let description = "`cmpxchg` takes the expected value and the new one; the others take one value.";
  let arguments = (ins EnumProp<DXIL_AtomicKind>:$kind,
                   Arg<DXIL_Pointer, "", [MemRead, MemWrite]>:$address,
                   Variadic<AnyTypeOf<[I32, I64]>>:$values);
  let results = (outs AnyTypeOf<[I32, I64]>:$result);
  let assemblyFormat = "$kind $address `,` $values attr-dict `:` type($values) `->` type($result)";
  let hasVerifier = 1;
}

//===-- Terminators -------------------------------------------------------===//

def DXIL_BranchOp : DXIL_Op<"br", [Terminator]> {
  let summary = "A branch: unconditional, on a boolean, or on an integer (`switch`)";
  let description = [{
    With more than one successor the first operand chooses: a boolean takes the first successor if
    it is true, and an integer takes the first unless it equals a case. The other operands are the
    arguments of each successor in turn.

    ```mlir
    dxil.br ^loop(%zero : i32)
    dxil.br %done : i1, ^exit, ^loop(%next)
    dxil.br %selector : i32, ^default, 3: ^three, 7: ^seven(%x)
    ```
  }];
  let arguments = (ins DXIL_Record<"Cases">:$cases, Variadic<DXIL_Scalar>:$values);
  let successors = (successor VariadicSuccessor<AnySuccessor>:$targets);
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    /// What chooses the successor, or null if there is only one.
    ::mlir::Value getSelector() { return (*this)->getNumSuccessors() > 1 ? getOperand(0) : nullptr; }

    /// Calls `visit(block, arguments)` for each successor.
    template <typename Visit>
    void forEachEdge(Visit visit) {
      unsigned first = (*this)->getNumSuccessors() > 1;
      for (::mlir::Block *target : getTargets()) {
        visit(target, getOperands().slice(first, target->getNumArguments()));
        first += target->getNumArguments();
      }
    }
  }];
}

def DXIL_ReturnOp : DXIL_Op<"return", [Terminator]> {
  let summary = "Ends the function";
  let assemblyFormat = "attr-dict";
}

#endif
