"""Lays out what is installed, as a tar file that depends only on its inputs."""

load("@llvm//:prefix.bzl", "PREFIX")
load("//bazel:version.bzl", "VERSION")

# Programs look for libraries beside themselves, wherever the tree is put. The sources are not
# installed, so a link from the manual to one of them becomes its text.
_SCRIPT = """set -eu
tree=$(mktemp -d)/tepui-{version}
trap 'rm -r "${{tree%/*}}"' EXIT
copy() {{ install -D -m 644 "$1" "$tree/$2"; }}
copy_text() {{
  copy "$@" && sed -Ei 's/@VERSION@/{version}/; s,\\[([^][]*)]\\(\\.\\./[a-z]+/[^)]*\\),\\1,g' "$tree/$2"
}}
copy_code() {{
  install -D "$1" "$tree/$2" && {llvm}/llvm-strip "$tree/$2"
  [ -z "$(patchelf --print-rpath "$tree/$2")" ] || patchelf --set-rpath "$3" "$tree/$2"
}}
link() {{ mkdir -p "$tree/${{2%/*}}" && ln -s "$1" "$tree/$2"; }}
{commands}
tar --create --file {output} --directory "${{tree%/*}}" --sort=name --mtime=@315532800 \\
  --owner=0 --group=0 --numeric-owner --mode=go=rX "tepui-{version}"
"""

def _get_path(file, destination):
    return destination + file.basename if destination.endswith("/") else destination

def _tree_impl(ctx):
    commands, inputs = [], []
    for kind, command in [("files", "copy_text"), ("code", "copy_code")]:
        for target, destination in getattr(ctx.attr, kind).items():
            for file in target.files.to_list():
                path = _get_path(file, destination)
                origin = "$ORIGIN" if path.startswith("lib/tepui/") else "$ORIGIN/tepui"
                commands.append("%s %s %s '%s'" % (command, file.path, path, origin))
                inputs.append(file)
    commands += ["link %s %s" % (target, path) for path, target in ctx.attr.links.items()]

    library = ctx.attr.library[CcInfo]  # buildifier: disable=native-cc-info
    headers = {
        header.path.partition("/_virtual_includes/")[2].partition("/")[2]: header
        for header in library.compilation_context.headers.to_list()
        if "/_virtual_includes/" in header.path and not header.path.endswith(".cpp.inc")
    }
    commands += ["copy %s include/%s" % (header.path, path) for path, header in headers.items()]
    objects = [
        file
        for linked in library.linking_context.linker_inputs.to_list()
        for archive in linked.libraries
        for file in archive.pic_objects or archive.objects or []
    ]
    commands.append('%s/bin/llvm-ar qcD "$tree/lib/libTepuiMLIR.a" %s' % (
        PREFIX,
        " ".join([file.path for file in objects]),
    ))

    output = ctx.actions.declare_file(ctx.label.name + ".tar")
    ctx.actions.run_shell(
        command = _SCRIPT.format(
            commands = "\n".join(commands),
            llvm = PREFIX + "/bin",
            output = output.path,
            version = VERSION,
        ),
        inputs = inputs + headers.values() + objects,
        outputs = [output],
        mnemonic = "InstallTree",
        use_default_shell_env = True,
    )
    return [DefaultInfo(files = depset([output]))]

installed_tree = rule(
    doc = "A destination that ends in a slash is a folder.",
    implementation = _tree_impl,
    attrs = {
        "code": attr.label_keyed_string_dict(doc = "Programs and shared libraries.", allow_files = True),
        "files": attr.label_keyed_string_dict(doc = "Text, in which @VERSION@ is replaced.", allow_files = True),
        "library": attr.label(doc = "Gives include/ and libTepuiMLIR.a."),
        "links": attr.string_dict(doc = "The target of each symbolic link."),
    },
)
