"""The settings that change how mruby itself is built, and how a target fixes them.

A target's attributes set private flags on its edge to mruby only, and the edges
from there to tools and generated files clear them again. So neither the Go tools
nor mrbc are built once more for each value.
"""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")

_SANITIZER = str(Label(":target_sanitizer"))
_GC_STRESS = str(Label(":target_gc_stress"))

SANITIZERS = ["none", "address", "thread", "undefined"]

SettingsInfo = provider(
    doc = "What the settings add to the command lines of all code that shares a process with mruby.",
    fields = ["copts", "linkopts"],
)

def _switch(doc):
    return attr.string(doc = doc, default = "auto", values = ["auto", "on", "off"])

SETTINGS_ATTRS = {
    "gc_move": _switch(
        "Whether the collector may move Arrays and Strings: `on` or `off`. " +
        "`auto` follows `//rules:gc_move`, but is off with a host, or with a C gem that lacks `gc_may_move`.",
    ),
    "gc_reembed": _switch("Like `gc_move`, for putting contents back inside their Array or String; `auto` follows `//rules:gc_reembed`."),
    "gc_stress": _switch("Whether to collect garbage at every allocation: `on` or `off`. `auto` follows `//rules:gc_stress`."),
    "sanitizer": attr.string(
        doc = "`none`, `address`, `thread` or `undefined`; `auto` follows `//rules:sanitizer`.",
        default = "auto",
        values = ["auto"] + SANITIZERS,
    ),
}

def _apply_settings_impl(_settings, attr):
    return {_SANITIZER: attr.sanitizer, _GC_STRESS: attr.gc_stress}

apply_settings = transition(implementation = _apply_settings_impl, inputs = [], outputs = [_SANITIZER, _GC_STRESS])

def _clear_settings_impl(_settings, _attr):
    return {_SANITIZER: "auto", _GC_STRESS: "auto"}

clear_settings = transition(implementation = _clear_settings_impl, inputs = [], outputs = [_SANITIZER, _GC_STRESS])

def _check_platform(ctx):
    def has(constraint):
        return ctx.target_platform_has_constraint(constraint[platform_common.ConstraintValueInfo])

    if not has(ctx.attr._os) or not any([has(cpu) for cpu in ctx.attr._cpus]):
        fail("rules_mruby builds for Linux on x86-64 and aarch64, not for the platform %s" % ctx.fragments.platform.platform)

def _choose(fixed, flag):
    value = fixed[BuildSettingInfo].value
    return flag[BuildSettingInfo].value if value == "auto" else value

def _settings_impl(ctx):
    _check_platform(ctx)
    copts, linkopts = [], []
    sanitizer = _choose(ctx.attr._target_sanitizer, ctx.attr._sanitizer)
    if sanitizer != "none":
        linkopts.append("-fsanitize=" + sanitizer)
        copts += linkopts + ["-O1", "-g1", "-fno-omit-frame-pointer", "-fno-sanitize-recover=all"]
    if _choose(ctx.attr._target_gc_stress, ctx.attr._gc_stress) in [True, "on"]:
        copts.append("-DMRB_GC_STRESS")
    return [SettingsInfo(copts = copts, linkopts = linkopts)]

settings = rule(
    implementation = _settings_impl,
    attrs = {
        "_cpus": attr.label_list(default = ["@platforms//cpu:aarch64", "@platforms//cpu:x86_64"]),
        "_gc_stress": attr.label(default = "//rules:gc_stress"),
        "_os": attr.label(default = "@platforms//os:linux"),
        "_sanitizer": attr.label(default = "//rules:sanitizer"),
        "_target_gc_stress": attr.label(default = ":target_gc_stress"),
        "_target_sanitizer": attr.label(default = ":target_sanitizer"),
    },
    fragments = ["platform"],
)
