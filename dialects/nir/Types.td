// The types of the nir dialect.

#ifndef TEPUI_NIR_TYPES_TD
#define TEPUI_NIR_TYPES_TD

include "dialects/nir/Base.td"
include "mlir/IR/AttrTypeBase.td"

class Nir_Type<string name, string text> : TypeDef<Nir_Dialect, name> { let mnemonic = text; }

def Nir_Array : Nir_Type<"Array", "array"> {
  let summary = "An array in memory";
  let description = [{
    `!nir.array<4 x f32, stride 16>`. A length of `?` is known at run time (`length` is 0), and one
    of `spec 1` comes from the `nir.spec_length` with that number. A stride of 0 means no layout.
  }];
  let parameters = (ins "::mlir::Type":$element, "uint32_t":$length, "uint32_t":$stride,
                        "uint32_t":$spec);
  let builders = [TypeBuilderWithInferredContext<
      (ins "::mlir::Type":$element, "uint32_t":$length, CArg<"uint32_t", "0">:$stride),
      [{ return $_get(element.getContext(), element, length, stride, 0u); }]>];
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
}

def Nir_Matrix : Nir_Type<"Matrix", "matrix"> {
  let summary = "A matrix in memory, indexed by column";
  let description = [{
    `!nir.matrix<4 x vector<3xf32>, stride 16, row_major>`. The stride separates columns, or rows
    if the matrix is row-major.
  }];
  let parameters = (ins "::mlir::VectorType":$column, "uint32_t":$columns, "uint32_t":$stride,
                        "bool":$rowMajor);
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
}

def Nir_Struct : Nir_Type<"Struct", "struct"> {
  let summary = "A structure in memory";
  let description = [{
    `!nir.struct<f32 at 0, vector<2xf32> at 8>`. Either every member has a byte offset or none has.
  }];
  let parameters = (ins ArrayRefParameter<"::mlir::Type">:$members,
                        ArrayRefParameter<"uint32_t">:$offsets);
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
}

def Nir_Pointer : Nir_Type<"Pointer", "ptr"> {
  let summary = "A pointer";
  let parameters = (ins "::mlir::Type":$pointee, "Mode":$mode);
  let builders = [TypeBuilderWithInferredContext<(ins "::mlir::Type":$pointee, "Mode":$mode),
      [{ return $_get(pointee.getContext(), pointee, mode); }]>];
  let assemblyFormat = "`<` $pointee `,` $mode `>`";
  let genVerifyDecl = 1;
}

def Nir_Image : Nir_Type<"Image", "image"> {
  let summary = "A texture, storage image, texel buffer or input attachment";
  let description = [{
    `!nir.image<d2, f32, arrayed|storage format rgba8>`. The texel type is a float, or a signed or
    unsigned integer such as `si32`.
  }];
  let parameters = (ins "Dim":$dim, "::mlir::Type":$texel,
                        DefaultValuedParameter<"ImageFlags", "ImageFlags::None">:$flags,
                        DefaultValuedParameter<"Format", "Format::Unknown">:$format);
  let assemblyFormat = "`<` $dim `,` $texel (`,` $flags^)? (`format` $format^)? `>`";
  let extraClassDeclaration = [{
    bool isArrayed() const { return bitEnumContainsAny(getFlags(), ImageFlags::Arrayed); }
    bool isMultisampled() const { return bitEnumContainsAny(getFlags(), ImageFlags::Multisampled); }
    bool isStorage() const { return bitEnumContainsAny(getFlags(), ImageFlags::Storage); }
    /// The number of coordinates, without the array layer. A cube has three.
    unsigned getRank() const;
  }];
  let genVerifyDecl = 1;
}

def Nir_Sampler : Nir_Type<"Sampler", "sampler"> { let summary = "A sampler"; }

def Nir_SampledImage : Nir_Type<"SampledImage", "sampled_image"> {
  let summary = "A combined image and sampler in memory; a load takes one of the two";
  let parameters = (ins "ImageType":$image);
  let assemblyFormat = "`<` qualified($image) `>`";
}

def Nir_Buffer : Nir_Type<"Buffer", "buffer"> {
  let summary = "A uniform, storage or push-constant buffer";
}

def Nir_Scalar : Type<CPred<"::tepui::nir::isScalar($_self)">, "scalar">;
def Nir_Numeric : Type<CPred<"::tepui::nir::isNumeric($_self)">, "scalar or vector">;
def Nir_Value : Type<CPred<"::tepui::nir::isValueType($_self)">,
                     "scalar, vector, pointer or handle">;
def Nir_Index : AnyTypeOf<[I32, I64]>;

class Nir_Op<string mnemonic, list<Trait> traits = []> : Op<Nir_Dialect, mnemonic, traits>;

class Nir_Number<string default = "0"> : DefaultValuedProp<IntProp<"uint32_t">, default> {
  let convertToAttribute = "return ::mlir::Builder($_ctxt).getI64IntegerAttr($_storage);";
  let convertFromAttribute = "return ::tepui::nir::readNumber($_storage, $_attr, $_diag);";
}
def Nir_OptionalNumber : Nir_Number<"::tepui::nir::kNone">;
def Nir_RequiredNumber : Nir_Number<"">;
class Nir_Default<EnumInfo info, string case = "None">
    : DefaultValuedProp<EnumProp<info>, info.cppType # "::" # case>;

#endif
