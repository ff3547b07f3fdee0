// Variables and memory: first through pointers, then, once lowered, through offsets.

include "dialects/nir/Types.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Nir_MemoryOp<string mnemonic, list<Trait> traits = []> : Nir_Op<mnemonic, traits> {
  let hasVerifier = 1;
}
defvar Nir_Effects = DeclareOpInterfaceMethods<MemoryEffectsOpInterface>;

def Nir_VarOp : Nir_MemoryOp<"var", [Nir_Effects,
    DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmResultNames"]>]> {
  let summary = "A variable";
  let description = [{
    `%uv = nir.var "uv" location 1 flags(flat) : !nir.ptr<vector<2xf32>, input>`

    `init` lists the bits of every scalar in the order of the type; with it or `zeroed`, the
    variable takes that value where this op stands. An input or output is never a block: each
    member is a variable. Its flags include `per_vertex` (the outer array is indexed by vertex),
    `compact` (an array of scalars, four to a slot) and `signed` (its integers are). `index` is the
    dual-source index or the input attachment; `offset` is that of an atomic counter or in a stream
    output buffer. `driver_location` is given by `nir-assign-locations` or, in bytes, by
    `nir-lower-explicit-types`. `align`, in bytes, may ask for more than the type does.
  }];
  let arguments = (ins OptionalAttr<StrAttr>:$label, Nir_Default<Nir_Builtin>:$builtin,
      Nir_Default<Nir_VarFlags>:$flags, Nir_OptionalNumber:$set, Nir_OptionalNumber:$binding,
      Nir_OptionalNumber:$location, Nir_Number<>:$component, Nir_Number<>:$index,
      Nir_Number<>:$stream, Nir_OptionalNumber:$xfbBuffer, Nir_Number<>:$xfbStride,
      Nir_OptionalNumber:$offset, Nir_Number<>:$driverLocation, Nir_Number<>:$align,
      OptionalAttr<DenseI64ArrayAttr>:$init);
  let results = (outs Nir_Pointer:$result);
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "::mlir::Type":$pointee, "Mode":$mode),
      [{ $_state.addTypes(PointerType::get(pointee, mode)); }]>];
  let assemblyFormat = [{
    ($label^)? oilist(`builtin` $builtin | `set` $set | `binding` $binding | `location` $location
      | `component` $component | `index` $index | `stream` $stream | `xfb_buffer` $xfbBuffer
      | `xfb_stride` $xfbStride | `offset` $offset | `driver_location` $driverLocation
      | `align` $align | `flags` `(` $flags `)` | `init` custom<List>($init))
    attr-dict `:` qualified(type($result))
  }];
  let extraClassDeclaration = [{
    Mode getMode() { return getType().getMode(); }
    ::mlir::Type getPointee() { return getType().getPointee(); }
    bool has(VarFlags flags) { return bitEnumContainsAny(getFlags(), flags); }
    bool isInitialized() { return getInitAttr() || has(VarFlags::Zeroed); }
  }];
}

def Nir_DerefOp : Nir_MemoryOp<"deref", [Pure]> {
  let summary = "Points into a structure, array, matrix or vector";
  let description = [{
    `%p = nir.deref %base[%member, %i] : !nir.ptr<...>, i32, i32`. The index of a member is a
    constant. Other indices are signed.
  }];
  let arguments = (ins Nir_Pointer:$base, Variadic<Nir_Index>:$indices,
                       Nir_Default<Nir_Access>:$access);
  let results = (outs Nir_Pointer:$result);
  let assemblyFormat = [{
    ($access^)? $base `[` $indices `]` attr-dict `:` functional-type(operands, $result)
  }];
}

def Nir_PtrOffsetOp : Nir_Op<"ptr_offset", [Pure, AllTypesMatch<["base", "result"]>]> {
  let summary = "Steps a pointer by `index` elements of `stride` bytes, as in an array";
  let arguments = (ins Nir_Pointer:$base, Nir_Index:$index, Nir_RequiredNumber:$stride);
  let results = (outs Nir_Pointer:$result);
  let assemblyFormat = [{
    $base `[` $index `]` `stride` $stride attr-dict `:` qualified(type($base)) `,` type($index)
  }];
}

def Nir_PtrCastOp : Nir_Op<"ptr_cast", [Pure]> {
  let summary = "Converts between pointers, or between a pointer and its address";
  let description = [{
    The mode changes only to or from `generic`. The null pointer is the cast of 0.
  }];
  let arguments = (ins AnyTypeOf<[Nir_Pointer, I32, I64]>:$source);
  let results = (outs AnyTypeOf<[Nir_Pointer, I32, I64]>:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `to` type($result)";
}

def Nir_LoadOp : Nir_MemoryOp<"load", [Nir_Effects]> {
  let summary = "Reads a scalar, vector, pointer, image or sampler";
  let description = [{
    Aggregates are never values. From a combined image and sampler, the result type says which
    of the two is read. An `align` of 0 is that of the scalar type.
  }];
  let arguments = (ins Nir_Pointer:$pointer, Nir_Default<Nir_Access>:$access, Nir_Number<>:$align);
  let results = (outs Nir_Value:$result);
  let assemblyFormat = [{
    ($access^)? $pointer (`align` $align^)? attr-dict `:` qualified(type($pointer))
    custom<Loaded>(ref(type($pointer)), type($result))
  }];
}

def Nir_StoreOp : Nir_MemoryOp<"store", [MemoryEffects<[MemWrite]>,
    TypesMatchWith<"the value is what the pointer points to", "pointer", "value",
                   "::llvm::cast<PointerType>($_self).getPointee()">]> {
  let summary = "Writes a scalar, vector, pointer, image or sampler";
  let arguments = (ins Nir_Pointer:$pointer, Nir_Value:$value, Nir_Default<Nir_Access>:$access,
                       Nir_Number<>:$align);
  let assemblyFormat = [{
    ($access^)? $pointer `,` $value (`align` $align^)? attr-dict `:` qualified(type($pointer))
  }];
}

def Nir_CopyOp : Nir_MemoryOp<"copy", [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "Copies an object, or `size` bytes";
  let description = [{
    Without a size, the two types may differ in layout alone. `align`, unless it is 0, holds for
    both pointers.
  }];
  let arguments = (ins Nir_Pointer:$target, Nir_Pointer:$source, Optional<Nir_Index>:$size,
                       Nir_Number<>:$align);
  let assemblyFormat = [{
    $target `,` $source (`size` $size^ `:` type($size))? (`align` $align^)? attr-dict `:`
    qualified(type($target)) `,` qualified(type($source))
  }];
}

def Nir_AtomicOp : Nir_MemoryOp<"atomic", [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "An atomic operation, which gives the old value";
  let description = [{
    `data` is empty for `load`; the new value and then the expected one for `compare_exchange`;
    and one value otherwise. The result of `store` is undefined. Ordering is by `nir.barrier`.
  }];
  let arguments = (ins EnumProp<Nir_Atomic>:$kind, Nir_Pointer:$pointer,
                       Variadic<Nir_Scalar>:$data);
  let results = (outs Nir_Scalar:$result);
  let assemblyFormat = "$kind operands attr-dict `:` functional-type(operands, $result)";
}

def Nir_ArrayLengthOp : Nir_MemoryOp<"array_length", [Pure]> {
  let summary = "The length of the run-time array that ends a buffer";
  let arguments = (ins Nir_Pointer:$pointer);
  let results = (outs I32:$result);
  let assemblyFormat = "$pointer attr-dict `:` qualified(type($pointer))";
}

def Nir_InterpolateOp : Nir_MemoryOp<"interpolate", [MemoryEffects<[MemRead]>,
    TypesMatchWith<"the result is what the pointer points to", "pointer", "result",
                   "::llvm::cast<PointerType>($_self).getPointee()">]> {
  let summary = "Reads a fragment input at the `centroid`, `at_sample` or `at_offset`";
  let arguments = (ins EnumProp<Nir_IoAt>:$at, Nir_Pointer:$pointer, Optional<Nir_Numeric>:$where);
  let results = (outs Nir_Numeric:$result);
  let assemblyFormat = [{
    $at (`(` $where^ `:` type($where) `)`)? $pointer attr-dict `:` qualified(type($pointer))
  }];
}

//===-- Lowered forms -----------------------------------------------------------------------===//

def Nir_LoadIoOp : Nir_MemoryOp<"load_io", [Nir_Effects]> {
  let summary = "Reads an input, output or loose uniform by slot and component";
  let description = [{
    The slot is `base + offset`, where `base` includes the variable's driver location. `component`
    counts 32-bit columns from the start of the slot and includes the variable's own; a 16-bit
    value takes a column and a 64-bit value two. No access crosses a slot. `where` is the vertex
    for `vertex`, the sample for `at_sample` and the offset for `at_offset`. Flat inputs and
    inputs of other stages than the fragment stage are `direct`.
  }];
  let arguments = (ins EnumProp<Nir_IoAt>:$at, Nir_Pointer:$var, I32:$offset,
      Optional<Nir_Numeric>:$where, Nir_RequiredNumber:$base, Nir_Number<>:$component);
  let results = (outs Nir_Numeric:$result);
  let assemblyFormat = [{
    $at (`(` $where^ `:` type($where) `)`)? $var `[` $base `+` $offset `]`
    (`component` $component^)? attr-dict `:` qualified(type($var)) `->` type($result)
  }];
}

def Nir_StoreIoOp : Nir_MemoryOp<"store_io", [MemoryEffects<[MemWrite]>]> {
  let summary = "Writes an output, addressed as by `nir.load_io`";
  let arguments = (ins Nir_Pointer:$var, I32:$offset, Nir_Numeric:$value, Optional<I32>:$vertex,
                       Nir_RequiredNumber:$base, Nir_Number<>:$component);
  let assemblyFormat = [{
    (`vertex` `(` $vertex^ `)`)? $var `[` $base `+` $offset `]` (`component` $component^)? `,`
    $value attr-dict `:` qualified(type($var)) `,` type($value)
  }];
}

def Nir_DescriptorOp : Nir_MemoryOp<"descriptor", [NoMemoryEffect]> {
  let summary = "A buffer, image or sampler of a variable";
  let description = [{
    `index` counts through all the variable's array dimensions, and is 0 if it has none.
  }];
  let arguments = (ins Nir_Pointer:$var, I32:$index, Nir_Default<Nir_Access>:$access);
  let results = (outs AnyTypeOf<[Nir_Buffer, Nir_Image, Nir_Sampler]>:$result);
  let assemblyFormat = [{
    ($access^)? $var `[` $index `]` attr-dict `:` qualified(type($var)) `->` type($result)
  }];
}

// `buffer` is a descriptor or, in the index and offset formats of kernels, a buffer's index.
defvar Nir_OptionalBuffer = Optional<AnyTypeOf<[Nir_Buffer, I32]>>;

def Nir_LoadMemOp : Nir_MemoryOp<"load_mem", [Nir_Effects]> {
  let summary = "Reads memory at the byte address `base + offset`";
  let description = [{
    `offset` is a multiple of `align`, a power of two. Uniform, storage and push-constant memory
    have a `buffer`. Components are adjacent, and never booleans: those are stored as `i32`.
  }];
  let arguments = (ins EnumProp<Nir_Mode>:$mode, Nir_Index:$offset, Nir_OptionalBuffer:$buffer,
      Nir_RequiredNumber:$base, Nir_RequiredNumber:$align, Nir_Default<Nir_Access>:$access);
  let results = (outs Nir_Numeric:$result);
  let assemblyFormat = [{
    $mode (`(` $buffer^ `:` type($buffer) `)`)? `[` $base `+` $offset `:` type($offset) `]`
    `align` $align ($access^)? attr-dict `:` type($result)
  }];
}

def Nir_StoreMemOp : Nir_MemoryOp<"store_mem", [MemoryEffects<[MemWrite]>]> {
  let summary = "Writes memory, addressed as by `nir.load_mem`";
  let arguments = (ins EnumProp<Nir_Mode>:$mode, Nir_Index:$offset, Nir_Numeric:$value,
      Nir_OptionalBuffer:$buffer, Nir_RequiredNumber:$base, Nir_RequiredNumber:$align,
      Nir_Default<Nir_Access>:$access);
  let assemblyFormat = [{
    $mode (`(` $buffer^ `:` type($buffer) `)`)? `[` $base `+` $offset `:` type($offset) `]`
    `align` $align ($access^)? `,` $value attr-dict `:` type($value)
  }];
}

def Nir_AtomicMemOp : Nir_MemoryOp<"atomic_mem", [MemoryEffects<[MemRead, MemWrite]>,
                                                  AttrSizedOperandSegments]> {
  let summary = "`nir.atomic` at the byte address `offset`";
  let arguments = (ins EnumProp<Nir_Atomic>:$kind, EnumProp<Nir_Mode>:$mode, Nir_Index:$offset,
                       Nir_OptionalBuffer:$buffer, Variadic<Nir_Scalar>:$data);
  let results = (outs Nir_Scalar:$result);
  let assemblyFormat = [{
    $kind $mode (`(` $buffer^ `:` type($buffer) `)`)? `[` $offset `:` type($offset) `]`
    (`(` $data^ `:` type($data) `)`)? attr-dict `:` type($result)
  }];
}

def Nir_BufferSizeOp : Nir_Op<"buffer_size", [NoMemoryEffect]> {
  let summary = "The size of a storage buffer in bytes";
  let arguments = (ins Nir_Buffer:$buffer);
  let results = (outs I32:$result);
  let assemblyFormat = "$buffer attr-dict";
}
