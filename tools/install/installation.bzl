"""Gathers a relocatable tree from which bc2cpp builds programs without Bazel."""

load("//rules/private:cc.bzl", "CC_ATTRS", "CC_RULE", "GENERATED_FLAGS", "OPTIMIZE_FLAGS", "PROGRAM_FLAGS", "PROGRAM_LINK_FLAGS", "archive", "compile_sources")
load("//rules/private:gem.bzl", "GEM_INIT_ATTRS", "MrubyGemInfo", "collect_gems", "gem_init_source", "units_of")
load("//rules/private:runtime.bzl", "RuntimeInfo")

_LIB = "lib/rules_mruby/"

def _installed(path):
    """Drops the configuration, and the decoration of a repository's name, from a path."""
    parts = path.split("/")
    if parts[0] == "bazel-out":
        parts = parts[3:]
    if parts[:1] == ["external"]:
        parts[1] = parts[1].replace("+", "~").rstrip("~").split("~")[-1]
    return "/".join(parts)

def _archives(linking_context):
    return [library.static_library for linker_input in linking_context.linker_inputs.to_list() for library in linker_input.libraries]

def _installation_impl(ctx):
    runtime = ctx.attr._runtime[RuntimeInfo]
    headers = runtime.libmruby.compilation_context
    files = {}

    def add(file):
        files[_LIB + _installed(file.path)] = file
        return _installed(file.path)

    gem_sets = []
    for target in ctx.attr.gem_sets:
        name = target.label.name
        gems = collect_gems([target])
        init = archive(ctx, name, compile_sources(ctx, name, [gem_init_source(ctx, name, gems)], [headers], runtime.copts))
        contexts = [init] + [runtime.units[unit.name] for unit in units_of(gems)] + [runtime.libmruby.linking_context]
        gem_sets.append({
            "core": [{"name": unit.name, "path": add(unit.bytecode)} for unit in units_of(gems)],
            "gems": [gem.label.name for gem in gems if gem.rank > 0],
            "libraries": [add(file) for context in contexts for file in _archives(context)],
            "open": any([gem.opens_world for gem in gems]),
        })

    link_flags = [flag for linker_input in runtime.libmruby.linking_context.linker_inputs.to_list() for flag in linker_input.user_link_flags]
    manifest = ctx.actions.declare_file(ctx.label.name + ".json")
    ctx.actions.write(manifest, json.encode_indent({
        "compile_flags": OPTIMIZE_FLAGS + GENERATED_FLAGS + PROGRAM_FLAGS + runtime.copts + ["-D" + define for define in headers.defines.to_list()],
        "droppable": add(runtime.droppable[0]),
        "gem_sets": gem_sets,
        "headers": [add(file) for file in headers.headers.to_list()],
        "includes": [_installed(folder) for folder in headers.includes.to_list()],
        "lean": {add(full): add(lean) for full, lean in zip(_archives(runtime.libmruby.linking_context), _archives(runtime.lean.linking_context))},
        "link_flags": PROGRAM_LINK_FLAGS + depset(link_flags).to_list(),
    }))
    files[_LIB + "manifest.json"] = manifest
    for tool in ctx.attr.tools + ctx.attr.programs:
        executable = tool[DefaultInfo].files_to_run.executable
        files["bin/" + executable.basename] = executable
    for notice in ctx.files.notices:
        files["share/doc/rules_mruby/" + _installed(notice.path).removeprefix("external/")] = notice

    tree = ctx.actions.declare_directory(ctx.label.name)
    args = ctx.actions.args()
    for path, file in files.items():
        args.add_all([file, tree.path + "/" + path])
    ctx.actions.run_shell(
        command = 'set -e; while (($#)); do mkdir -p "${2%/*}"; cp -L "$1" "$2"; shift 2; done',
        arguments = [args],
        inputs = files.values(),
        outputs = [tree],
        mnemonic = "Installation",
    )
    return [DefaultInfo(files = depset([tree]))]

installation = rule(
    implementation = _installation_impl,
    attrs = CC_ATTRS | GEM_INIT_ATTRS | {
        "gem_sets": attr.label_list(doc = "Each holds the gems of those before it.", providers = [MrubyGemInfo]),
        "notices": attr.label_list(allow_files = True),
        "programs": attr.label_list(),
        "tools": attr.label_list(doc = "Programs that the build has already made for itself.", cfg = "exec"),
        "_runtime": attr.label(default = "//mruby:runtime"),
    },
    **CC_RULE
)
