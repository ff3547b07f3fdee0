"""Compiles shaders in a Bazel build. docs/build-systems.md shows how."""

_TOOLCHAIN_TYPE = Label("//bazel/shaders:toolchain_type")

def _compiler_impl(ctx):
    return [platform_common.ToolchainInfo(
        compiler = ctx.attr.compiler[DefaultInfo].files_to_run,
        data = ctx.files.data,
    )]

_compiler = rule(
    implementation = _compiler_impl,
    attrs = {
        "compiler": attr.label(allow_files = True, cfg = "exec", executable = True),
        "data": attr.label_list(allow_files = True, cfg = "exec"),
    },
)

def tepui_toolchain(name, compiler, data = [], **kwargs):
    """A toolchain whose tepuic is `compiler`, which loads the files `data`."""
    _compiler(name = name + "_compiler", compiler = compiler, data = data, tags = ["manual"])
    native.toolchain(
        name = name,
        toolchain = name + "_compiler",
        toolchain_type = _TOOLCHAIN_TYPE,
        **kwargs
    )

def _get_stem(ctx, source, entry):
    """Gives NAME/a/b.vert or NAME/a/b.vert.ENTRY for a/b.vert.spv, within its own package."""
    path = source.short_path.removeprefix("../%s/" % source.owner.workspace_name)
    path = path.removeprefix(source.owner.package + "/").removesuffix("." + source.extension)
    return "%s/%s%s" % (ctx.label.name, path, "." + entry if entry else "")

def _compile(ctx, sources, entry):
    """Declares one action, and gives its outputs."""
    toolchain = ctx.toolchains[_TOOLCHAIN_TYPE]
    stems = [_get_stem(ctx, source, entry) for source in sources]
    if ctx.attr.link and "cl" in [source.extension for source in sources]:
        stems = ["%s/%s%s" % (ctx.label.name, ctx.label.name, "." + entry if entry else "")]
    outputs = [ctx.actions.declare_file("%s.%s" % (stem, ctx.attr.target)) for stem in stems]
    args = ctx.actions.args().add_all(sources).add_all(outputs, before_each = "-o")
    args.add("--target", ctx.attr.target).add_all(ctx.attr.flags)
    if entry:
        args.add("--entry", entry)
    if ctx.attr.link:
        args.add("--link")
    if ctx.file.bindings:
        args.add("--bindings", ctx.file.bindings)
    args.add_all(ctx.files.hdrs, map_each = _get_folder, before_each = "-I", uniquify = True)
    stem = ctx.label.name if ctx.attr.link else stems[0]
    for flag, extension in [("reflect", "json"), ("root-signature", "rootsig")]:
        if getattr(ctx.attr, flag.replace("-", "_")):
            outputs.append(ctx.actions.declare_file("%s.%s" % (stem, extension)))
            args.add("--" + flag, outputs[-1])
    ctx.actions.run(
        executable = toolchain.compiler,
        arguments = [args],
        inputs = sources + ctx.files.hdrs + ctx.files.bindings,
        tools = toolchain.data,
        outputs = outputs,
        mnemonic = "TepuiCompile",
        progress_message = "Compiling shader %{input}",
        toolchain = _TOOLCHAIN_TYPE,
    )
    return outputs

def _get_folder(file):
    return file.dirname

def _shaders_impl(ctx):
    if ctx.attr.link and len(ctx.attr.entries) > 1:
        fail("link takes at most one of entries")
    files = depset([
        output
        for sources in ([ctx.files.srcs] if ctx.attr.link else [[src] for src in ctx.files.srcs])
        for entry in ctx.attr.entries or [""]
        for output in _compile(ctx, sources, entry)
    ])
    return [DefaultInfo(files = files, runfiles = ctx.runfiles(transitive_files = files))]

tepui_shaders = rule(
    doc = "Compiles a/b.spv to NAME/a/b.dxil or NAME/a/b.r600, with an action for each shader.",
    implementation = _shaders_impl,
    attrs = {
        "bindings": attr.label(doc = "For --bindings.", allow_single_file = [".json"]),
        "entries": attr.string_list(doc = "The entry points of each source, if it has several."),
        "flags": attr.string_list(doc = "More flags for tepuic."),
        "hdrs": attr.label_list(doc = "Headers of OpenCL C.", allow_files = True),
        "link": attr.bool(doc = "The sources are the stages of one pipeline."),
        "reflect": attr.bool(doc = "Write a .json beside each shader, or with link NAME.json."),
        "root_signature": attr.bool(doc = "Write a .rootsig in the same way."),
        "srcs": attr.label_list(
            allow_empty = False,
            allow_files = [".spv", ".spvasm", ".cl", ".mlir", ".mlirbc"],
        ),
        "target": attr.string(default = "dxil", values = ["dxil", "r600"]),
    },
    toolchains = [_TOOLCHAIN_TYPE],
)
