// The enumerations of DXIL. Their values are the ones that bitcode and containers hold.

#ifndef TEPUI_DXIL_ENUMS_TD
#define TEPUI_DXIL_ENUMS_TD

include "dialects/dxil/Operations.td"
include "mlir/IR/EnumAttr.td"

class DXIL_EnumOf<string name, list<EnumCase> cases> : I32Enum<name, name, cases> {
  let cppNamespace = "::tepui::dxil";
}

// Cases are numbered by their position; "" skips a number.
class DXIL_Enum<string name, list<string> names, bit lowerCase = 0, string prefix = "">
    : DXIL_EnumOf<name,
    !foreach(i, !filter(j, !range(names), !not(!empty(names[j]))),
             I32EnumCase<names[i], i, !if(lowerCase, !tolower(names[i]), prefix # names[i])>)>;

def DXIL_Opcode : DXIL_EnumOf<"Opcode", !foreach(op, operations, I32EnumCase<op.name, op.opcode>)>;

def DXIL_ShaderModel : DXIL_EnumOf<"ShaderModel",
    !foreach(i, !range(9), I32EnumCase<"SM6_" # i, i, "6." # i>)>;
def DXIL_Validator : DXIL_EnumOf<"Validator",
    !foreach(i, !range(4, 9), I32EnumCase<"V1_" # i, i, "1." # i>)>;
def DXIL_Stage : DXIL_Enum<"Stage", ["Pixel", "Vertex", "Geometry", "Hull", "Domain", "Compute"], 1>;

// The types of values. `Overload` appears only in the table of operations.
def DXIL_ValueKind : DXIL_Enum<"ValueKind",
    ["Void", "I1", "I8", "I16", "I32", "I64", "F16", "F32", "F64", "Handle", "Overload"], 1>;

// Instructions.

// The low four bits are LLVM's code, which floats share with integers.
def DXIL_BinaryKind : DXIL_Enum<"BinaryKind",
    ["Add", "Sub", "Mul", "UDiv", "SDiv", "URem", "SRem", "Shl", "LShr", "AShr", "And", "Or", "Xor",
     "", "", "", "FAdd", "FSub", "FMul", "", "FDiv"], 1>;
def DXIL_Predicate : DXIL_Enum<"Predicate",
    ["", "FOEq", "FOGt", "FOGe", "FOLt", "FOLe", "FONe", "FOrd", "FUno", "FUEq", "FUGt", "FUGe",
     "FULt", "FULe", "FUNe"] # !listsplat("", 17) #
    ["Eq", "Ne", "UGt", "UGe", "ULt", "ULe", "SGt", "SGe", "SLt", "SLe"], 1>;
def DXIL_CastKind : DXIL_Enum<"CastKind",
    ["Trunc", "ZExt", "SExt", "FPToUI", "FPToSI", "UIToFP", "SIToFP", "FPTrunc", "FPExt", "", "",
     "Bitcast"], 1>;
def DXIL_AtomicKind : DXIL_Enum<"AtomicKind",
    ["Xchg", "Add", "Sub", "And", "", "Or", "Xor", "Max", "Min", "UMax", "UMin", "CmpXchg"], 1>;

// Declarations.

def DXIL_Memory : DXIL_Enum<"Memory", ["Private", "Constant", "Shared"], 1>;
def DXIL_ComponentType : DXIL_Enum<"ComponentType",
    ["None", "", "I16", "U16", "I32", "U32", "I64", "U64", "F16", "F32", "", "", "", "SNorm",
     "UNorm"], 1>;
def DXIL_ResourceClass : DXIL_Enum<"ResourceClass", ["SRV", "UAV", "CBV", "Sampler"], 1>;
def DXIL_ResourceKind : DXIL_Enum<"ResourceKind",
    ["", "Texture1D", "Texture2D", "Texture2DMS", "Texture3D", "TextureCube", "Texture1DArray",
     "Texture2DArray", "Texture2DMSArray", "TextureCubeArray", "TypedBuffer", "RawBuffer", "",
     "CBuffer", "Sampler"]>;
def DXIL_ResourceRole : DXIL_Enum<"ResourceRole",
    ["Descriptor", "LargeUniformBlock", "PushConstants", "RuntimeData"]>;

def DXIL_SignatureKind : DXIL_Enum<"SignatureKind", ["Input", "Output", "Patch"], 1>;
def DXIL_Semantic : DXIL_Enum<"Semantic",
    ["Arbitrary", "VertexID", "InstanceID", "Position", "RenderTargetArrayIndex",
     "ViewportArrayIndex", "ClipDistance", "CullDistance", "", "", "PrimitiveID", "", "SampleIndex",
     "IsFrontFace", "Coverage", "", "Target", "Depth", "DepthLessEqual", "DepthGreaterEqual",
     "StencilRef", "", "", "", "", "TessFactor", "InsideTessFactor", "", "Barycentrics",
     "ShadingRate"], prefix = "SV_">;
def DXIL_Interpolation : DXIL_Enum<"Interpolation",
    ["Undefined", "Constant", "Linear", "LinearCentroid", "NoPerspective", "NoPerspectiveCentroid",
     "LinearSample", "NoPerspectiveSample"]>;

// Stage state.

def DXIL_Denormals : DXIL_Enum<"Denormals", ["Any", "Preserve", "Ftz"], 1>;

def DXIL_InputPrimitive : DXIL_Enum<"InputPrimitive",
    ["None", "Point", "Line", "Triangle", "", "", "LineAdjacency", "TriangleAdjacency"]>;
def DXIL_Topology : DXIL_Enum<"Topology", ["None", "Points", "", "LineStrip", "", "TriangleStrip"]>;
def DXIL_Domain : DXIL_Enum<"Domain", ["None", "Isoline", "Triangle", "Quad"]>;
def DXIL_Partitioning : DXIL_Enum<"Partitioning",
    ["None", "Integer", "", "FractionalOdd", "FractionalEven"]>;
def DXIL_TessellatorOutput : DXIL_Enum<"TessellatorOutput",
    ["None", "Point", "Line", "TriangleCW", "TriangleCCW"]>;

// Options.

def DXIL_Flip : DXIL_Enum<"Flip", ["Never", "Always", "Runtime"], 1>;
def DXIL_Source : DXIL_Enum<"Source", ["Zero", "Runtime", "Native"], 1>;
def DXIL_Wrap : DXIL_Enum<"Wrap", ["Repeat", "Mirror", "Clamp", "Border", "MirrorOnce"], 1>;

#endif
