"""What every compiled program links: libmruby and the compiled core Ruby."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load(":actions.bzl", "BC2CPP_ATTRS", "translate_unit")
load(":cc.bzl", "CC_ATTRS", "CC_RULE", "archive", "compile_generated")
load(":droppable.bzl", "LeanInfo")
load(":gem.bzl", "MrubyGemInfo", "collect_gems", "units_of")
load(":settings.bzl", "SettingsInfo", "clear_settings")

RuntimeInfo = provider(
    doc = "mruby, built with one choice of settings.",
    fields = {
        "copts": "flags for all code that is linked with it",
        "droppable": "a list of the output of a `droppable_table`, or an empty one",
        "lean": "like `libmruby`, without mruby's unwind tables unless a sanitizer needs them",
        "libmruby": "CcInfo, with the library that generated code calls",
        "units": "dict from the name of a unit of core Ruby to the linking context of its compiled code",
    },
)

_CoreRubyInfo = provider(doc = "Core Ruby as C++.", fields = {"units": "dict from a unit's name to its files"})

# A unit of this many Ruby files is worth compiling on several cores.
_FILES_PER_SHARD = 4

def _core_ruby_impl(ctx):
    core = units_of(collect_gems(ctx.attr.gems))
    units = {unit.name: translate_unit(ctx, unit, core, 1 + len(unit.srcs) // _FILES_PER_SHARD) for unit in core}
    return [
        DefaultInfo(files = depset([file for files in units.values() for file in files])),
        _CoreRubyInfo(units = units),
    ]

core_ruby = rule(
    doc = "Translates the Ruby of the built-in gems to C++.",
    implementation = _core_ruby_impl,
    attrs = BC2CPP_ATTRS | {"gems": attr.label_list(providers = [MrubyGemInfo])},
)

def _runtime_impl(ctx):
    libmruby = cc_common.merge_cc_infos(cc_infos = [ctx.attr.library[CcInfo], ctx.attr.libmruby[CcInfo]])
    sanitized = ctx.attr._settings[SettingsInfo].linkopts
    lean = libmruby if sanitized else cc_common.merge_cc_infos(cc_infos = [ctx.attr.library[CcInfo], ctx.attr.libmruby[LeanInfo].cc_info])
    copts = ctx.attr._settings[SettingsInfo].copts + ctx.attr.copts
    units = {}
    for name, files in ctx.attr.core_ruby[0][_CoreRubyInfo].units.items():
        objects = compile_generated(ctx, ctx.label.name + "_" + name, files, [libmruby.compilation_context], copts)

        # libmruby calls back into the core's unit, and a linker reads each archive once.
        units[name] = archive(ctx, ctx.label.name + "_" + name, objects, alwayslink = True)
    return [RuntimeInfo(copts = copts, droppable = ctx.files.droppable, lean = lean, libmruby = libmruby, units = units)]

runtime = rule(
    implementation = _runtime_impl,
    attrs = CC_ATTRS | {
        "copts": attr.string_list(),
        "core_ruby": attr.label(providers = [_CoreRubyInfo], cfg = clear_settings),
        "droppable": attr.label(cfg = clear_settings),
        "libmruby": attr.label(providers = [CcInfo, LeanInfo]),
        "library": attr.label(doc = "What generated code calls.", providers = [CcInfo]),
        "_settings": attr.label(default = ":settings"),
    },
    **CC_RULE
)
