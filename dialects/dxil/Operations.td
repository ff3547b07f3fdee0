// The dx.op operations. This table gives the Opcode enumeration, the C++ table behind the verifier,
// the printer and the writer, and the reference page.

#ifndef TEPUI_DXIL_OPERATIONS_TD
#define TEPUI_DXIL_OPERATIONS_TD

class DXIL_Kind<string name> { string symbol = name; }
def args;
def tVoid : DXIL_Kind<"Void">;
def t1 : DXIL_Kind<"I1">;
def t8 : DXIL_Kind<"I8">;
def t16 : DXIL_Kind<"I16">;
def t32 : DXIL_Kind<"I32">;
def t64 : DXIL_Kind<"I64">;
def tHalf : DXIL_Kind<"F16">;
def tFloat : DXIL_Kind<"F32">;
def tDouble : DXIL_Kind<"F64">;
def tHandle : DXIL_Kind<"Handle">;
def tT : DXIL_Kind<"Overload">;

// What a call returns: a scalar, or the members of the structure dx.types.<structure>.
class DXIL_Returns<list<DXIL_Kind> kinds, string name = ""> {
  list<DXIL_Kind> members = kinds;
  string structure = name;
}
defvar rVoid = DXIL_Returns<[]>;
defvar rT = DXIL_Returns<[tT]>;
defvar r1 = DXIL_Returns<[t1]>;
defvar r32 = DXIL_Returns<[t32]>;
defvar rTexel = DXIL_Returns<[tT, tT, tT, tT, t32], "ResRet">;
defvar rPosition = DXIL_Returns<[tFloat, tFloat], "SamplePos">;

// `attribute` is that of the LLVM function. Of the `flags`, Immutable says that a read-only
// operation reads nothing that a shader can write.
class DXIL_Operation<int number, string opName, string opClass, list<DXIL_Kind> types,
                     DXIL_Returns result, dag parameters, string attribute = "ReadNone",
                     list<string> flags = [], list<string> stages = [], int model = 0> {
  int opcode = number;
  string name = opName;

  defvar kinds = !foreach(i, !range(!size(parameters)), !getdagarg<DXIL_Kind>(parameters, i));
  string row = "{Opcode::" # opName # ", \"" # opClass # "\", \"" # result.structure # "\", " #
      "maskOf<ValueKind>({" # !interleave(!foreach(k, types, "ValueKind::" # k.symbol), ", ") #
      "}), {" # !interleave(!foreach(k, result.members, "ValueKind::" # k.symbol), ", ") # "}, {" #
      !interleave(!foreach(k, kinds, "ValueKind::" # k.symbol), ", ") # "}, FunctionAttribute::" #
      attribute # ", " # !interleave(["0"] # !foreach(f, flags, "OperationInfo::" # f), " | ") #
      ", maskOf<Stage>({" # !interleave(!foreach(s, stages, "Stage::" # s), ", ") #
      "}), ShaderModel::SM6_" # model # "}";
  string documentation = "| " # number # " | `" # opName # "` | " #
      !tolower(!interleave(!foreach(k, types, k.symbol), " ")) # " | " #
      !interleave(!foreach(i, !range(!size(parameters)), !getdagname(parameters, i)), ", ") #
      " | 6." # model # " | " # !if(!empty(stages), "all", !tolower(!interleave(stages, ", "))) # " |";
}

defvar plain = [tVoid];
defvar floats = [tHalf, tFloat];
defvar allFloats = [tHalf, tFloat, tDouble];
defvar integers = [t16, t32, t64];
defvar components = [tHalf, tFloat, t16, t32];
defvar numbers = allFloats # integers;
defvar pixel = ["Pixel"];
defvar quads = ["Pixel", "Compute"];

class Unary<int n, string name, list<DXIL_Kind> types = floats>
    : DXIL_Operation<n, name, "unary", types, rT, (args tT:$x)>;
class Classify<int n, string name>
    : DXIL_Operation<n, name, "isSpecialFloat", floats, r1, (args tT:$x)>;
class Bits<int n, string name> : DXIL_Operation<n, name, "unaryBits", integers, r32, (args tT:$x)>;
class Binary<int n, string name, list<DXIL_Kind> types = integers>
    : DXIL_Operation<n, name, "binary", types, rT, (args tT:$a, tT:$b)>;
class Tertiary<int n, string name, list<DXIL_Kind> types>
    : DXIL_Operation<n, name, "tertiary", types, rT, (args tT:$a, tT:$b, tT:$c)>;
class Derivative<int n, string name>
    : DXIL_Operation<n, name, "unary", floats, rT, (args tT:$x), "ReadNone", ["Gradient"], quads>;
class SystemValue<int n, string name, string opClass, list<string> stages, dag ins = (args),
                  int model = 0>
    : DXIL_Operation<n, name, opClass, [t32], rT, ins, "ReadNone", [], stages, model>;
class Wave<int n, string name, string opClass, list<DXIL_Kind> types, DXIL_Returns result, dag ins,
           list<string> stages = []>
    : DXIL_Operation<n, name, opClass, types, result, ins, "None", ["Wave"], stages>;

defvar element = (args t32:$element, t32:$row, t8:$column);
defvar values = (args tT:$x, tT:$y, tT:$z, tT:$w, t8:$mask);
defvar texel = (args tHandle:$resource, t32:$c0, t32:$c1, t32:$c2);
defvar filtered = (args tHandle:$texture, tHandle:$sampler, tFloat:$c0, tFloat:$c1, tFloat:$c2,
                   tFloat:$c3, t32:$o0, t32:$o1);
defvar gradients = (args tFloat:$dx0, tFloat:$dx1, tFloat:$dx2, tFloat:$dy0, tFloat:$dy1,
                    tFloat:$dy2, tFloat:$clamp);

class Input<int n, string name, string opClass, list<DXIL_Kind> types, dag more,
            list<string> stages, int model = 0>
    : DXIL_Operation<n, name, opClass, types, rT, !con(element, more), "ReadNone", ["Element"],
                     stages, model>;
class Sample<int n, string name, string opClass, dag more, list<string> flags, int model = 0>
    : DXIL_Operation<n, name, opClass, components, rTexel, !con(filtered, (args t32:$o2), more),
                     "ReadOnly", ["Immutable", "Sample"] # flags,
                     !if(!empty(!filter(f, flags, !eq(f, "Gradient"))), []<string>, quads), model>;

defvar operations = [
  Input<4, "LoadInput", "loadInput", components, (args t32:$vertex), []>,
  DXIL_Operation<5, "StoreOutput", "storeOutput", components, rVoid, !con(element, (args tT:$value)),
                 "None", ["Element"]>,
  Unary<6, "FAbs", allFloats>, Unary<7, "Saturate", allFloats>,
  Classify<8, "IsNaN">, Classify<9, "IsInf">, Classify<10, "IsFinite">, Classify<11, "IsNormal">,
  Unary<12, "Cos">, Unary<13, "Sin">, Unary<14, "Tan">,
  Unary<15, "Acos">, Unary<16, "Asin">, Unary<17, "Atan">,
  Unary<18, "Hcos">, Unary<19, "Hsin">, Unary<20, "Htan">,
  Unary<21, "Exp">, Unary<22, "Frc">, Unary<23, "Log">, Unary<24, "Sqrt">, Unary<25, "Rsqrt">,
  Unary<26, "RoundNE">, Unary<27, "RoundNI">, Unary<28, "RoundPI">, Unary<29, "RoundZ">,
  Unary<30, "Bfrev", integers>,
  Bits<31, "Countbits">, Bits<32, "FirstbitLo">, Bits<33, "FirstbitHi">, Bits<34, "FirstbitSHi">,
  Binary<35, "FMax", allFloats>, Binary<36, "FMin", allFloats>,
  Binary<37, "IMax">, Binary<38, "IMin">, Binary<39, "UMax">, Binary<40, "UMin">,
  Tertiary<46, "FMad", allFloats>, Tertiary<47, "Fma", [tDouble]>, Tertiary<48, "IMad", integers>,
  Tertiary<51, "Ibfe", [t32]>, Tertiary<52, "Ubfe", [t32]>,
  DXIL_Operation<53, "Bfi", "quaternary", [t32], rT, (args tT:$width, tT:$offset, tT:$bits, tT:$base)>,
  DXIL_Operation<54, "Dot2", "dot2", floats, rT, (args tT:$ax, tT:$ay, tT:$bx, tT:$by)>,
  DXIL_Operation<55, "Dot3", "dot3", floats, rT,
                 (args tT:$ax, tT:$ay, tT:$az, tT:$bx, tT:$by, tT:$bz)>,
  DXIL_Operation<56, "Dot4", "dot4", floats, rT,
                 (args tT:$ax, tT:$ay, tT:$az, tT:$aw, tT:$bx, tT:$by, tT:$bz, tT:$bw)>,
  DXIL_Operation<59, "CBufferLoadLegacy", "cbufferLoadLegacy", [tFloat, t32],
                 DXIL_Returns<[tT, tT, tT, tT], "CBufRet">, (args tHandle:$buffer, t32:$row),
                 "ReadOnly", ["Immutable"]>,
  Sample<60, "Sample", "sample", (args tFloat:$clamp), ["Gradient", "Clamp"]>,
  Sample<61, "SampleBias", "sampleBias", (args tFloat:$bias, tFloat:$clamp), ["Gradient", "Clamp"]>,
  Sample<62, "SampleLevel", "sampleLevel", (args tFloat:$lod), []>,
  Sample<63, "SampleGrad", "sampleGrad", gradients, ["Clamp"]>,
  Sample<64, "SampleCmp", "sampleCmp", (args tFloat:$reference, tFloat:$clamp),
         ["Gradient", "Clamp", "Compare"]>,
  Sample<65, "SampleCmpLevelZero", "sampleCmpLevelZero", (args tFloat:$reference), ["Compare"]>,
  DXIL_Operation<66, "TextureLoad", "textureLoad", components, rTexel,
                 (args tHandle:$texture, t32:$levelOrSample, t32:$c0, t32:$c1, t32:$c2, t32:$o0,
                  t32:$o1, t32:$o2), "ReadOnly">,
  DXIL_Operation<67, "TextureStore", "textureStore", components, rVoid, !con(texel, values), "None">,
  DXIL_Operation<68, "BufferLoad", "bufferLoad", components, rTexel,
                 (args tHandle:$buffer, t32:$index, t32:$offset), "ReadOnly">,
  DXIL_Operation<69, "BufferStore", "bufferStore", components, rVoid,
                 !con((args tHandle:$buffer, t32:$index, t32:$offset), values), "None">,
  DXIL_Operation<71, "CheckAccessFullyMapped", "checkAccessFullyMapped", [t32], r1,
                 (args tT:$status), "ReadOnly", ["Immutable"]>,
  DXIL_Operation<72, "GetDimensions", "getDimensions", plain,
                 DXIL_Returns<[t32, t32, t32, t32], "Dimensions">,
                 (args tHandle:$resource, t32:$level), "ReadOnly", ["Immutable"]>,
  DXIL_Operation<73, "TextureGather", "textureGather", components, rTexel,
                 !con(filtered, (args t32:$channel)), "ReadOnly", ["Immutable"]>,
  DXIL_Operation<74, "TextureGatherCmp", "textureGatherCmp", components, rTexel,
                 !con(filtered, (args t32:$channel, tFloat:$reference)), "ReadOnly",
                 ["Immutable", "Compare"]>,
  DXIL_Operation<76, "RenderTargetGetSamplePosition", "renderTargetGetSamplePosition", plain,
                 rPosition, (args t32:$sample), "ReadOnly", ["Immutable"], pixel>,
  DXIL_Operation<77, "RenderTargetGetSampleCount", "renderTargetGetSampleCount", plain, r32, (args),
                 "ReadOnly", ["Immutable"], pixel>,
  DXIL_Operation<78, "AtomicBinOp", "atomicBinOp", [t32, t64], rT,
                 (args tHandle:$resource, t32:$operation, t32:$c0, t32:$c1, t32:$c2, tT:$value),
                 "None">,
  DXIL_Operation<79, "AtomicCompareExchange", "atomicCompareExchange", [t32, t64], rT,
                 !con(texel, (args tT:$expected, tT:$value)), "None">,
  DXIL_Operation<80, "Barrier", "barrier", plain, rVoid, (args t32:$mode), "NoDuplicate">,
  DXIL_Operation<81, "CalculateLOD", "calculateLOD", [tFloat], rT,
                 (args tHandle:$texture, tHandle:$sampler, tT:$c0, tT:$c1, tT:$c2, t1:$clamped),
                 "ReadOnly", ["Immutable", "Gradient"], quads>,
  DXIL_Operation<82, "Discard", "discard", plain, rVoid, (args t1:$condition), "None", [], pixel>,
  Derivative<83, "DerivCoarseX">, Derivative<84, "DerivCoarseY">,
  Derivative<85, "DerivFineX">, Derivative<86, "DerivFineY">,
  Input<87, "EvalSnapped", "evalSnapped", floats, (args t32:$x, t32:$y), pixel>,
  Input<88, "EvalSampleIndex", "evalSampleIndex", floats, (args t32:$sample), pixel>,
  Input<89, "EvalCentroid", "evalCentroid", floats, (args), pixel>,
  SystemValue<90, "SampleIndex", "sampleIndex", pixel>,
  SystemValue<91, "Coverage", "coverage", pixel>,
  SystemValue<92, "InnerCoverage", "innerCoverage", pixel>,
  SystemValue<93, "ThreadId", "threadId", ["Compute"], (args t32:$axis)>,
  SystemValue<94, "GroupId", "groupId", ["Compute"], (args t32:$axis)>,
  SystemValue<95, "ThreadIdInGroup", "threadIdInGroup", ["Compute"], (args t32:$axis)>,
  SystemValue<96, "FlattenedThreadIdInGroup", "flattenedThreadIdInGroup", ["Compute"]>,
  DXIL_Operation<97, "EmitStream", "emitStream", plain, rVoid, (args t8:$stream), "None", [],
                 ["Geometry"]>,
  DXIL_Operation<98, "CutStream", "cutStream", plain, rVoid, (args t8:$stream), "None", [],
                 ["Geometry"]>,
  SystemValue<100, "GSInstanceID", "gsInstanceID", ["Geometry"]>,
  DXIL_Operation<101, "MakeDouble", "makeDouble", [tDouble], rT, (args t32:$low, t32:$high)>,
  DXIL_Operation<102, "SplitDouble", "splitDouble", [tDouble],
                 DXIL_Returns<[t32, t32], "splitdouble">, (args tT:$x)>,
  Input<103, "LoadOutputControlPoint", "loadOutputControlPoint", components, (args t32:$vertex),
        ["Hull"]>,
  Input<104, "LoadPatchConstant", "loadPatchConstant", components, (args), ["Domain"]>,
  DXIL_Operation<105, "DomainLocation", "domainLocation", [tFloat], rT, (args t8:$axis), "ReadNone",
                 [], ["Domain"]>,
  DXIL_Operation<106, "StorePatchConstant", "storePatchConstant", components, rVoid,
                 !con(element, (args tT:$value)), "None", ["Element"], ["Hull"]>,
  SystemValue<107, "OutputControlPointID", "outputControlPointID", ["Hull"]>,
  SystemValue<108, "PrimitiveID", "primitiveID", ["Geometry", "Hull", "Domain"]>,
  Wave<110, "WaveIsFirstLane", "waveIsFirstLane", plain, r1, (args)>,
  DXIL_Operation<111, "WaveGetLaneIndex", "waveGetLaneIndex", plain, r32, (args), "ReadOnly",
                 ["Wave", "Immutable"]>,
  DXIL_Operation<112, "WaveGetLaneCount", "waveGetLaneCount", plain, r32, (args), "ReadNone",
                 ["Wave"]>,
  Wave<113, "WaveAnyTrue", "waveAnyTrue", plain, r1, (args t1:$x)>,
  Wave<114, "WaveAllTrue", "waveAllTrue", plain, r1, (args t1:$x)>,
  Wave<115, "WaveActiveAllEqual", "waveActiveAllEqual", [t1] # numbers, r1, (args tT:$x)>,
  Wave<116, "WaveActiveBallot", "waveActiveBallot", plain,
       DXIL_Returns<[t32, t32, t32, t32], "fouri32">, (args t1:$x)>,
  Wave<117, "WaveReadLaneAt", "waveReadLaneAt", [t1] # numbers, rT, (args tT:$x, t32:$lane)>,
  Wave<118, "WaveReadLaneFirst", "waveReadLaneFirst", [t1] # numbers, rT, (args tT:$x)>,
  Wave<119, "WaveActiveOp", "waveActiveOp", numbers, rT, (args tT:$x, t8:$operation, t8:$unsigned)>,
  Wave<120, "WaveActiveBit", "waveActiveBit", integers, rT, (args tT:$x, t8:$operation)>,
  Wave<121, "WavePrefixOp", "wavePrefixOp", numbers, rT, (args tT:$x, t8:$operation, t8:$unsigned)>,
  Wave<122, "QuadReadLaneAt", "quadReadLaneAt", numbers, rT, (args tT:$x, t32:$lane), quads>,
  Wave<123, "QuadOp", "quadOp", numbers, rT, (args tT:$x, t8:$direction), quads>,
  DXIL_Operation<130, "LegacyF32ToF16", "legacyF32ToF16", plain, r32, (args tFloat:$x)>,
  DXIL_Operation<131, "LegacyF16ToF32", "legacyF16ToF32", plain, DXIL_Returns<[tFloat]>,
                 (args t32:$x)>,
  Wave<135, "WaveAllBitCount", "waveAllOp", plain, r32, (args t1:$x)>,
  Wave<136, "WavePrefixBitCount", "wavePrefixOp", plain, r32, (args t1:$x)>,
  Input<137, "AttributeAtVertex", "attributeAtVertex", components, (args t8:$vertex), pixel, 1>,
  SystemValue<138, "ViewID", "viewID", ["Pixel", "Vertex", "Geometry", "Hull", "Domain"], (args), 1>,
  DXIL_Operation<139, "RawBufferLoad", "rawBufferLoad", components, rTexel,
                 (args tHandle:$buffer, t32:$index, t32:$offset, t8:$mask, t32:$alignment),
                 "ReadOnly", [], [], 2>,
  DXIL_Operation<140, "RawBufferStore", "rawBufferStore", components, rVoid,
                 !con((args tHandle:$buffer, t32:$index, t32:$offset), values,
                      (args t32:$alignment)), "None", [], [], 2>,
  DXIL_Operation<221, "IsHelperLane", "isHelperLane", [t1], rT, (args), "ReadOnly", [], [], 6>,
  Sample<224, "SampleCmpLevel", "sampleCmpLevel", (args tFloat:$reference, tFloat:$lod),
         ["Compare"], 7>,
  DXIL_Operation<225, "TextureStoreSample", "textureStoreSample", components, rVoid,
                 !con(texel, values, (args t32:$sample)), "None", [], [], 7>,
  Sample<254, "SampleCmpGrad", "sampleCmpGrad", !con((args tFloat:$reference), gradients),
         ["Clamp", "Compare"], 8>,
  Sample<255, "SampleCmpBias", "sampleCmpBias",
         (args tFloat:$reference, tFloat:$bias, tFloat:$clamp), ["Gradient", "Clamp", "Compare"], 8>,
  SystemValue<256, "StartVertexLocation", "startVertexLocation", ["Vertex"], (args), 8>,
  SystemValue<257, "StartInstanceLocation", "startInstanceLocation", ["Vertex"], (args), 8>,
];

#endif
