// The nir dialect and its enumerations.

#ifndef TEPUI_NIR_BASE_TD
#define TEPUI_NIR_BASE_TD

include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def Nir_Dialect : Dialect {
  let name = "nir";
  let summary = "Shaders and kernels, independent of any target";
  let cppNamespace = "::tepui::nir";
  let useDefaultTypePrinterParser = 1;
  let hasConstantMaterializer = 1;
  let extraClassDeclaration = [{
    void registerTypes();
    void registerAluOps();
    void registerControlOps();
    void registerKernelOps();
    void registerMemoryOps();
    void registerStageOps();
    void registerValueOps();
  }];
}

// Cases are written as in the text form; `early_tests` is `EarlyTests` in C++.
class Nir_Camel<string text, int at = !find(text, "_")> {
  string head = !toupper(!substr(text, 0, 1)) # !if(!lt(at, 0), !substr(text, 1),
                                                    !substr(text, 1, !sub(at, 1)));
  string ret = head # !if(!lt(at, 0), "", Nir_Camel<!substr(text, !add(at, 1))>.ret);
}
class Nir_Enum<string name, string summary, list<string> cases>
    : I32Enum<name, summary, !foreach(i, !range(cases),
                                      I32EnumCase<Nir_Camel<cases[i]>.ret, i, cases[i]>)> {
  let cppNamespace = "::tepui::nir";
}
class Nir_Flags<string name, string summary, list<string> cases>
    : I32BitEnum<name, summary, !listconcat([I32BitEnumCaseNone<"None", "none">],
          !foreach(i, !range(cases), I32BitEnumCaseBit<Nir_Camel<cases[i]>.ret, i, cases[i]>))> {
  let cppNamespace = "::tepui::nir";
  let separator = "|";
}

def Nir_Stage : Nir_Enum<"Stage", "shader stage",
    ["vertex", "tess_control", "tess_eval", "geometry", "fragment", "compute", "kernel"]>;

def Nir_ShaderFlags : Nir_Flags<"ShaderFlags", "execution modes", [
  "opengl", "origin_lower_left", "pixel_center_integer", "early_fragment_tests", "depth_greater",
  "depth_less", "depth_unchanged", "post_depth_coverage", "sample_shading", "point_mode",
  "clockwise", "counterclockwise", "derivative_quads", "derivative_linear", "denorm_preserve",
  "denorm_flush", "transform_feedback"]>;

def Nir_Primitive : Nir_Enum<"Primitive", "primitive or tessellation domain", [
  "none", "points", "lines", "lines_adjacency", "triangles", "triangles_adjacency", "line_strip",
  "triangle_strip", "quads", "isolines"]>;

def Nir_Spacing : Nir_Enum<"Spacing", "tessellation spacing",
    ["none", "equal", "fractional_even", "fractional_odd"]>;

// `uniform` is OpenGL's loose uniforms, `handle` is images and samplers.
def Nir_Mode : Nir_Enum<"Mode", "kind of memory", [
  "function", "private", "input", "output", "uniform", "handle", "ubo", "ssbo", "push_constant",
  "shared", "scratch", "global", "constant", "generic", "kernel_input", "atomic_counter"]>;

def Nir_Builtin : Nir_Enum<"Builtin", "built-in input or output", [
  "none", "position", "point_size", "clip_distance", "cull_distance", "clip_vertex", "layer",
  "viewport_index", "primitive_id", "shading_rate", "tess_level_outer", "tess_level_inner",
  "frag_depth", "frag_stencil", "sample_mask"]>;

def Nir_SystemValue : Nir_Enum<"SystemValue", "system value", [
  "vertex_index", "vertex_index_zero_base", "instance_index", "instance_index_zero_base",
  "first_vertex", "base_vertex", "base_instance", "is_indexed", "draw_index", "view_index",
  "device_index", "primitive_id", "invocation_id", "patch_vertices", "tess_coord", "frag_coord",
  "front_facing", "point_coord", "sample_id", "sample_position", "sample_mask", "shading_rate",
  "fully_covered", "bary_coord", "bary_coord_no_persp", "global_id", "local_id", "local_index",
  "workgroup_id", "workgroup_id_zero_base", "base_workgroup", "num_workgroups", "workgroup_size",
  "global_offset", "global_size", "work_dim", "subgroup_size", "subgroup_lane", "subgroup_id",
  "num_subgroups", "subgroup_eq_mask", "subgroup_ge_mask", "subgroup_gt_mask", "subgroup_le_mask",
  "subgroup_lt_mask"]>;

def Nir_VarFlags : Nir_Flags<"VarFlags", "variable qualifiers", [
  "flat", "no_perspective", "centroid", "sample", "patch", "per_vertex", "compact", "invariant",
  "signed", "non_writable", "non_readable", "coherent", "volatile", "restrict", "zeroed",
  "aliased_block"]>;

def Nir_Access : Nir_Flags<"Access", "memory access qualifiers",
    ["coherent", "volatile", "non_uniform", "read_only"]>;

def Nir_AluFlags : Nir_Flags<"AluFlags", "arithmetic qualifiers",
    ["exact", "rtz", "rtp", "rtn", "saturate"]>;

def Nir_Atomic : Nir_Enum<"Atomic", "atomic operation", [
  "load", "store", "exchange", "compare_exchange", "iadd", "imin", "imax", "umin", "umax", "iand",
  "ior", "ixor", "fadd", "fmin", "fmax"]>;

def Nir_IoAt : Nir_Enum<"IoAt", "where an input or output is read",
    ["direct", "vertex", "pixel", "centroid", "sample", "at_sample", "at_offset"]>;

def Nir_Dim : Nir_Enum<"Dim", "image dimensionality",
    ["d1", "d2", "d3", "cube", "rect", "buffer", "subpass"]>;

def Nir_ImageFlags : Nir_Flags<"ImageFlags", "image qualifiers",
    ["arrayed", "multisampled", "storage"]>;

// In SPIR-V's order.
def Nir_Format : Nir_Enum<"Format", "texel format", [
  "unknown", "rgba32f", "rgba16f", "r32f", "rgba8", "rgba8_snorm", "rg32f", "rg16f",
  "r11f_g11f_b10f", "r16f", "rgba16", "rgb10_a2", "rg16", "rg8", "r16", "r8", "rgba16_snorm",
  "rg16_snorm", "rg8_snorm", "r16_snorm", "r8_snorm", "rgba32i", "rgba16i", "rgba8i", "r32i",
  "rg32i", "rg16i", "rg8i", "r16i", "r8i", "rgba32ui", "rgba16ui", "rgba8ui", "r32ui",
  "rgb10_a2ui", "rg32ui", "rg16ui", "rg8ui", "r16ui", "r8ui", "r64ui", "r64i"]>;

def Nir_Tex : Nir_Enum<"Tex", "texture operation",
    ["sample", "gather", "fetch", "size", "levels", "samples", "query_lod"]>;

def Nir_Derivative : Nir_Enum<"Derivative", "derivative",
    ["x", "y", "x_coarse", "y_coarse", "x_fine", "y_fine"]>;

def Nir_Scope : Nir_Enum<"Scope", "set of invocations",
    ["none", "subgroup", "workgroup", "device"]>;

def Nir_Memories : Nir_Flags<"Memories", "memories that a barrier orders",
    ["buffer", "image", "shared", "output"]>;

def Nir_Discard : Nir_Enum<"Discard", "kind of discard", ["demote", "terminate"]>;

def Nir_Subgroup : Nir_Enum<"Subgroup", "subgroup operation", [
  "elect", "all", "any", "all_equal", "ballot", "broadcast_first", "broadcast", "shuffle",
  "quad_broadcast", "quad_swap_x", "quad_swap_y", "quad_swap_diagonal"]>;

def Nir_Scan : Nir_Enum<"Scan", "lanes that are combined", ["reduce", "inclusive", "exclusive"]>;

def Nir_Combine : Nir_Enum<"Combine", "how lanes are combined", [
  "iadd", "imul", "imin", "imax", "umin", "umax", "iand", "ior", "ixor", "fadd", "fmul", "fmin",
  "fmax"]>;

def Nir_ArgumentFlags : Nir_Flags<"ArgumentFlags", "qualifiers of a kernel's argument",
    ["const", "restrict", "volatile", "read", "write"]>;

def Nir_ImageInfo : Nir_Enum<"ImageInfo", "property of an image's format",
    ["order", "channel_type"]>;

// In SPIR-V's order.
def Nir_Addressing : Nir_Enum<"Addressing", "what a sampler does beyond an image's edge",
    ["none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat"]>;

def Nir_SamplerFlags : Nir_Flags<"SamplerFlags", "state of a sampler", ["normalized", "linear"]>;

#endif
