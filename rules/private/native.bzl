"""Rules that build mruby and its C libraries, with the same flags as generated code."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load(":actions.bzl", "MRBC_ATTRS", "mrbc")
load(":cc.bzl", "CC_ATTRS", "CC_RULE", "LINK_FLAGS", "archive", "compile_sources", "header_context", "link", "link_program", "merge_objects")
load(":droppable.bzl", "DROPPABLE_ATTRS", "LeanInfo", "label_functions")
load(":gem.bzl", "GEM_INIT_ATTRS", "MrubyGemInfo", "collect_gems", "compile_foreign_c", "gem_init_source", "units_of")
load(":settings.bzl", "SettingsInfo", "clear_settings")

_WARNINGS = ["-Wall", "-Wextra", "-Wno-unused-parameter"]

_SOURCE_ATTRS = CC_ATTRS | {
    "copts": attr.string_list(),
    "deps": attr.label_list(providers = [CcInfo], cfg = clear_settings),
    "srcs": attr.label_list(allow_files = True),
}

def _merged(targets):
    return cc_common.merge_cc_infos(cc_infos = [target[CcInfo] for target in targets])

def _compile(ctx, contexts, flags):
    """Compiles srcs, with warnings only for the files of this module."""
    ours = [f for f in ctx.files.srcs if f.is_source and f.owner.workspace_name == Label("//:all").workspace_name]
    others = [f for f in ctx.files.srcs if f not in ours]
    return merge_objects([
        compile_sources(ctx, ctx.label.name, ours, contexts, _WARNINGS + flags + ctx.attr.copts),
        compile_sources(ctx, ctx.label.name + "_upstream", others, contexts, ["-w"] + flags + ctx.attr.copts),
    ])

def _native_headers_impl(ctx):
    # A folder is written as a label, so that it can lie in another repository.
    folders = [ctx.label.relative(folder) for folder in ctx.attr.includes]
    includes = [paths.normalize(paths.join(folder.workspace_root, folder.package, folder.name)) for folder in folders]
    includes += [file.dirname for file in ctx.files.hdrs if not file.is_source]
    own = CcInfo(compilation_context = header_context(ctx.files.hdrs, includes, ctx.attr.defines))
    deps = CcInfo(compilation_context = _merged(ctx.attr.deps).compilation_context)
    return [cc_common.merge_cc_infos(cc_infos = [own, deps])]

native_headers = rule(
    doc = "Headers, and those of deps. The folder of a generated header is searched too.",
    implementation = _native_headers_impl,
    attrs = {
        "defines": attr.string_list(),
        "deps": attr.label_list(providers = [CcInfo]),
        "hdrs": attr.label_list(allow_files = True),
        "includes": attr.string_list(),
    },
)

def _settings(ctx):
    return ctx.attr.settings[SettingsInfo] if ctx.attr.settings else SettingsInfo(copts = [], linkopts = [])

def _compile_library(ctx):
    return _compile(ctx, [_merged(deps).compilation_context for deps in [ctx.attr.deps, ctx.attr.private_deps]], _settings(ctx).copts).objects

def _library(ctx, objects, suffix = ""):
    deps = _merged(ctx.attr.deps)
    outputs = cc_common.create_compilation_outputs(objects = depset(objects))
    linking_context = archive(ctx, ctx.label.name.removeprefix("lib") + suffix, outputs, [deps.linking_context], LINK_FLAGS + _settings(ctx).linkopts)
    return CcInfo(compilation_context = deps.compilation_context, linking_context = linking_context)

def _native_library_impl(ctx):
    objects = _compile_library(ctx)
    return [DefaultInfo(files = depset(objects)), _library(ctx, objects)]

_LIBRARY_ATTRS = _SOURCE_ATTRS | {
    "private_deps": attr.label_list(doc = "Headers that only srcs see.", providers = [CcInfo]),
    "settings": attr.label(providers = [SettingsInfo]),
}

native_library = rule(implementation = _native_library_impl, attrs = _LIBRARY_ATTRS, **CC_RULE)

def _droppable_library_impl(ctx):
    objects, lean = label_functions(ctx, _compile_library(ctx), ctx.files.callers)
    return [DefaultInfo(files = depset(objects)), _library(ctx, objects), LeanInfo(cc_info = _library(ctx, lean, "_lean"))]

droppable_library = rule(
    doc = "mruby as a `native_library`, from which a program can drop the functions of methods.",
    implementation = _droppable_library_impl,
    attrs = _LIBRARY_ATTRS | DROPPABLE_ATTRS | {"callers": attr.label_list(doc = "Libraries that call it.")},
    **CC_RULE
)

def _native_binary_impl(ctx):
    deps = _merged(ctx.attr.deps)
    objects = _compile(ctx, [deps.compilation_context], [])
    return [DefaultInfo(executable = link(ctx, objects, [deps.linking_context], LINK_FLAGS))]

native_binary = rule(implementation = _native_binary_impl, attrs = _SOURCE_ATTRS, executable = True, **CC_RULE)

def _presym_impl(ctx):
    # With -E, each "object" holds preprocessed text.
    scanned = _compile(ctx, [_merged(ctx.attr.deps).compilation_context], ["-E", "-P", "-DMRB_PRESYM_SCANNING", "-w"]).objects
    headers = [ctx.actions.declare_file("%s/mruby/presym/%s.h" % (ctx.label.name, name)) for name in ["id", "table"]]
    ctx.actions.run(
        executable = ctx.executable._tool,
        arguments = [ctx.actions.args().add_all(headers).add_all(scanned)],
        inputs = scanned,
        outputs = headers,
        mnemonic = "Presym",
    )
    include = paths.dirname(paths.dirname(headers[0].dirname))
    return [
        DefaultInfo(files = depset(headers)),
        CcInfo(compilation_context = header_context(headers, [include])),
        OutputGroupInfo(scanned = scanned),
    ]

presym = rule(
    doc = "Numbers the symbols that srcs mention, and provides the two headers that hold them.",
    implementation = _presym_impl,
    attrs = _SOURCE_ATTRS | {"_tool": attr.label(default = "//tools/presym", executable = True, cfg = "exec")},
    **CC_RULE
)

def _interpreter_impl(ctx):
    name = ctx.label.name
    gems = collect_gems(ctx.attr.gems)
    srcs = [gem_init_source(ctx, name, gems, ctx.attr.hosted)]
    loaders = ["#include <mruby.h>", "#include <mruby/irep.h>"]
    for unit in units_of(gems):
        array = unit.name + "_bytecode"
        srcs.append(mrbc(ctx, unit.srcs, ctx.actions.declare_file("%s_units/%s.c" % (name, array)), ["-B" + array]))
        loaders.append("extern const uint8_t {0}[];\nvoid {1}(mrb_state *mrb) {{ mrb_load_irep(mrb, {0}); }}".format(array, unit.name))
    srcs.append(ctx.actions.declare_file(name + "_units/loaders.c"))
    ctx.actions.write(srcs[-1], "\n".join(loaders) + "\n")

    libmruby = ctx.attr.libmruby[CcInfo]
    contexts = [libmruby.compilation_context]
    copts = ctx.attr._settings[SettingsInfo].copts
    foreign = [gem for gem in gems if gem.foreign]
    objects = [_compile(ctx, contexts, copts), compile_sources(ctx, name + "_init", srcs, contexts, copts)]
    objects += [compile_foreign_c(ctx, gem, contexts[0], copts) for gem in foreign]
    deps = [gem.foreign.cc_info.linking_context for gem in foreign] + [libmruby.linking_context]
    return [DefaultInfo(executable = link_program(ctx, merge_objects(objects), deps))]

interpreter = rule(
    doc = "A program that loads core Ruby as bytecode, and so owes nothing to bc2cpp.",
    implementation = _interpreter_impl,
    attrs = _SOURCE_ATTRS | MRBC_ATTRS | GEM_INIT_ATTRS | {
        "gems": attr.label_list(providers = [MrubyGemInfo]),
        "hosted": attr.bool(doc = "Whether srcs decide for themselves what the collector may move."),
        "libmruby": attr.label(providers = [CcInfo]),
        "_settings": attr.label(default = ":settings"),
    },
    executable = True,
    **CC_RULE
)
