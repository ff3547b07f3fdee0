// Constants, vectors and arithmetic.

include "dialects/nir/Types.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Nir_ConstOp : Nir_Op<"const", [ConstantLike, Pure]> {
  let summary = "A scalar constant";
  let description = [{
    `%one = nir.const 1.0 : f32`. It is held as bits, extended with zeros. A constant vector is a
    `nir.vec` of constants.
  }];
  let arguments = (ins I64Prop:$bits);
  let results = (outs Nir_Scalar:$result);
  let assemblyFormat = "custom<Bits>($bits, type($result)) attr-dict";
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Nir_UndefOp : Nir_Op<"undef", [Pure]> {
  let summary = "Any value of its type";
  let results = (outs Nir_Value:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

def Nir_SpecConstOp : Nir_Op<"spec_const", [Pure]> {
  let summary = "A specialization constant, with its default";
  let arguments = (ins Nir_RequiredNumber:$id, I64Prop:$bits, OptionalAttr<StrAttr>:$label);
  let results = (outs Nir_Scalar:$result);
  let assemblyFormat = "$id ($label^)? `=` custom<Bits>($bits, type($result)) attr-dict";
}

def Nir_SpecLengthOp : Nir_Op<"spec_length"> {
  let summary = "Gives the length of the arrays whose type says `spec <number>`";
  let arguments = (ins Nir_RequiredNumber:$number, Nir_Scalar:$length);
  let assemblyFormat = "$number `=` $length attr-dict `:` type($length)";
}

def Nir_SpecGroupSizeOp : Nir_Op<"spec_group_size"> {
  let summary = "Gives a workgroup size that depends on specialization constants";
  let arguments = (ins I32:$x, I32:$y, I32:$z);
  let assemblyFormat = "$x `,` $y `,` $z attr-dict";
}

def Nir_VecOp : Nir_Op<"vec", [Pure]> {
  let summary = "Builds a vector from scalars and components of vectors";
  let description = [{
    `%v = nir.vec %a[2], %a[0], %s : vector<4xf32>, vector<4xf32>, f32`. There is one operand for
    each component; `swizzle` has four bits for each, which pick from a vector operand.
  }];
  let arguments = (ins Variadic<Nir_Numeric>:$sources, I64Prop:$swizzle);
  let results = (outs Nir_Numeric:$result);
  let extraClassDeclaration = [{
    unsigned getIndex(unsigned component) { return uint64_t(getSwizzle()) >> 4 * component & 15; }
  }];
  let hasCustomAssemblyFormat = 1;
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Nir_ExtractOp : Nir_Op<"extract", [Pure,
    TypesMatchWith<"the result is a component", "source", "result", "getScalarType($_self)">]> {
  let summary = "One component of a vector";
  let arguments = (ins Nir_Numeric:$source, Nir_RequiredNumber:$index);
  let results = (outs Nir_Scalar:$result);
  let assemblyFormat = "$source `[` $index `]` attr-dict `:` type($source)";
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Nir_AluOp : Nir_Op<"alu", [Pure]> {
  let summary = "Arithmetic: `nir.fadd`, `nir.ishl` and the rest";
  let description = [{
    `%r = nir.fmul exact %v, %s : (vector<3xf32>, f32) -> vector<3xf32>`. Each row of the table of
    arithmetic is an op of its own name; this one class serves them all. One type is written where
    operands and result share it. A scalar operand of a vector op applies to every component.

    `exact` keeps the IEEE result, with its NaNs, infinities and signed zeros. Conversions take a
    rounding mode (`rtz`, `rtp`, `rtn`) and `saturate`.
  }];
  let arguments = (ins Variadic<Nir_Numeric>:$args, Nir_Default<Nir_AluFlags>:$flags);
  let results = (outs Nir_Numeric:$result);
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "Alu":$opcode, "::mlir::Type":$type, "::mlir::ValueRange":$args,
                                 CArg<"AluFlags", "AluFlags::None">:$flags)>];
  let extraClassDeclaration = [{
    static bool classof(::mlir::Operation *op) { return getAlu(op).has_value(); }
    Alu getOpcode() { return *getAlu(*this); }
    bool isExact() { return bitEnumContainsAny(getFlags(), AluFlags::Exact); }
  }];
  let hasCustomAssemblyFormat = 1;
  let hasFolder = 1;
  let hasVerifier = 1;
}
