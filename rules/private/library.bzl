"""Ruby files as bytecode, with their load path and the gems that they need."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load(":actions.bzl", "MRBC_ATTRS", "mrbc")
load(":gem.bzl", "MrubyGemInfo", "collect_gems")

MrubyInfo = provider(
    doc = "Ruby files and everything that they depend on.",
    fields = {
        "load_path": "depset of folders that `require` searches",
        "sources": "depset of (name, bytecode file) pairs",
    },
)

LIBRARY_ATTRS = MRBC_ATTRS | {
    "data": attr.label_list(doc = "Files needed at run time, found in the runfiles by their path in the workspace.", allow_files = True),
    "deps": attr.label_list(doc = "Libraries whose files are built in.", providers = [MrubyInfo]),
    "gems": attr.label_list(doc = "Gems to link besides `base_gems`, such as `@rules_mruby//mruby:eval`.", providers = [MrubyGemInfo]),
    "load_path": attr.string_list(doc = "Folders that `require` searches, relative to the package. Dependents inherit them."),
    "srcs": attr.label_list(doc = "Ruby files. One runs only when it is required.", allow_files = [".rb"]),
}

def source_name(file):
    """Returns the name by which a running program knows a Ruby file."""
    path = file.short_path
    return "external/" + path[len("../"):] if path.startswith("../") else path

def _load_path(ctx, folder):
    path = paths.normalize(paths.join(ctx.label.package, folder))
    if paths.is_absolute(path) or path.split("/")[0] == "..":
        fail("load_path %r leaves the repository" % folder)
    return paths.normalize(paths.join("external", ctx.label.workspace_name, path)) if ctx.label.workspace_name else path

def ruby_library(ctx, srcs):
    """Compiles srcs to bytecode.

    Args:
      ctx: the rule's context, with LIBRARY_ATTRS.
      srcs: Ruby files.

    Returns:
      A struct of the MrubyInfo, the runfiles and the target's own bytecode.
    """
    sources = []
    for src in srcs:
        name = source_name(src)
        out = ctx.actions.declare_file("%s_bytecode/%s.mrb" % (ctx.label.name, name))
        sources.append((name, mrbc(ctx, [src], out, ["-g", "--filename", name])))
    deps = [dep[MrubyInfo] for dep in ctx.attr.deps]
    load_path = [_load_path(ctx, folder) for folder in ctx.attr.load_path]
    return struct(
        info = MrubyInfo(
            sources = depset(sources, transitive = [dep.sources for dep in deps]),
            load_path = depset(load_path, transitive = [dep.load_path for dep in deps], order = "preorder"),
        ),
        runfiles = ctx.runfiles(ctx.files.data).merge_all([t[DefaultInfo].default_runfiles for t in ctx.attr.deps + ctx.attr.data]),
        bytecode = [out for _, out in sources],
    )

def _mruby_library_impl(ctx):
    library = ruby_library(ctx, ctx.files.srcs)
    return [
        DefaultInfo(files = depset(library.bytecode), runfiles = library.runfiles),
        MrubyGemInfo(gems = collect_gems(ctx.attr.deps + ctx.attr.gems)),
        library.info,
    ]

mruby_library = rule(
    doc = "Ruby files that programs can `require`. Building it checks their syntax.",
    implementation = _mruby_library_impl,
    attrs = LIBRARY_ATTRS,
    provides = [MrubyInfo],
)
