// What only OpenCL kernels have: arguments, generic pointers, untyped images, samplers and printf.

include "dialects/nir/Types.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

// It declares no effects, so that an argument that nothing uses keeps its place.
def Nir_ArgumentOp : Nir_Op<"argument", [HasParent<"ShaderOp">,
    DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmResultNames"]>]> {
  let summary = "An argument of a kernel";
  let description = [{
    `%in = nir.argument 0 "in" type "float*" size 8 align 8 flags(const) : !nir.ptr<f32, global>`

    It is a scalar, a vector, an image, a sampler, or a pointer to `global`, `constant` or `shared`
    memory. A structure that is passed by value is a pointer to `kernel_input` memory. `size` and
    `align` are those of the value in OpenCL C. The flags `read` and `write` are an image's access
    qualifier. An image has `f32` texels here; `nir.image_view` gives it others.
  }];
  let arguments = (ins Nir_RequiredNumber:$index, OptionalAttr<StrAttr>:$label,
      OptionalAttr<StrAttr>:$typeName, Nir_RequiredNumber:$size, Nir_RequiredNumber:$align,
      Nir_Default<Nir_ArgumentFlags>:$flags);
  let results = (outs Nir_Value:$result);
  let assemblyFormat = [{
    $index ($label^)? (`type` $typeName^)? `size` $size `align` $align (`flags` `(` $flags^ `)`)?
    attr-dict `:` type($result)
  }];
  let extraClassDeclaration = [{
    bool has(ArgumentFlags flags) { return bitEnumContainsAny(getFlags(), flags); }
  }];
  let hasVerifier = 1;
}

def Nir_PtrIsOp : Nir_Op<"ptr_is", [Pure]> {
  let summary = "Whether a generic pointer points to `global`, `shared` or `function` memory";
  let arguments = (ins EnumProp<Nir_Mode>:$mode, Nir_Pointer:$pointer);
  let results = (outs I1:$result);
  let assemblyFormat = "$mode $pointer attr-dict `:` qualified(type($pointer))";
  let hasVerifier = 1;
}

def Nir_ImageViewOp : Nir_Op<"image_view", [Pure]> {
  let summary = "The same image with another texel type, which in OpenCL each access chooses";
  let arguments = (ins Nir_Image:$image);
  let results = (outs Nir_Image:$result);
  let assemblyFormat = "$image attr-dict `:` qualified(type($image)) `to` qualified(type($result))";
  let hasVerifier = 1;
}

def Nir_ImageInfoOp : Nir_Op<"image_info", [Pure]> {
  let summary = "An image's `cl_channel_order` or `cl_channel_type`, as the OpenCL API numbers them";
  let arguments = (ins EnumProp<Nir_ImageInfo>:$kind, Nir_Image:$image);
  let results = (outs I32:$result);
  let assemblyFormat = "$kind $image attr-dict `:` qualified(type($image))";
}

def Nir_ConstSamplerOp : Nir_Op<"const_sampler", [Pure]> {
  let summary = "A sampler whose state the source gives";
  let arguments = (ins EnumProp<Nir_Addressing>:$addressing, Nir_Default<Nir_SamplerFlags>:$flags);
  let results = (outs Nir_Sampler:$result);
  let assemblyFormat = "$addressing (`flags` `(` $flags^ `)`)? attr-dict";
  let extraClassDeclaration = [{
    bool has(SamplerFlags flags) { return bitEnumContainsAny(getFlags(), flags); }
  }];
}

def Nir_PrintfOp : Nir_Op<"printf", [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "OpenCL's `printf`; gives 0, or -1 if there was no room";
  let description = [{
    The operand of a `%s` points to `constant` memory. That of a `%f` may have any width.
  }];
  let arguments = (ins StrAttr:$format, Variadic<AnyTypeOf<[Nir_Numeric, Nir_Pointer]>>:$args);
  let results = (outs I32:$result);
  let assemblyFormat = "$format (`(` $args^ `:` type($args) `)`)? attr-dict";
}
