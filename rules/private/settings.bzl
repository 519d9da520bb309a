"""The build settings, and how a target fixes them for itself.

Most are read by the program's own actions. A sanitizer changes mruby, so a
target's attribute sets a private flag on its edge to mruby only, and the edges
from there to tools and generated files clear it again. So neither the Go tools
nor mrbc are built once more for each value.
"""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load(":switches.bzl", "SWITCHES")

_SANITIZER = str(Label(":target_sanitizer"))

SANITIZERS = ["none", "address", "thread", "undefined", "address,undefined"]

SettingsInfo = provider(
    doc = "What the settings add to the command lines of all code that shares a process with mruby.",
    fields = ["copts", "linkopts"],
)

def _switch(doc):
    return attr.string(doc = doc, default = "auto", values = ["auto", "on", "off"])

def _flag(name):
    return Label("//rules:" + name)

def flag_attrs(names):
    """Returns the attributes through which `is_on` reads these flags."""
    return {"_" + name: attr.label(default = _flag(name)) for name in names}

def is_on(ctx, name, auto = None):
    """Whether a setting is on: as the target says, or else as `auto` does, or else its flag."""
    choice = getattr(ctx.attr, name, "auto")
    if choice != "auto":
        return choice == "on"
    return getattr(ctx.attr, "_" + name)[BuildSettingInfo].value if auto == None else auto

def disabled_switches(ctx):
    """Returns the optimisations that are off for a target."""
    for name in ctx.attr.enable + ctx.attr.disable:
        if name not in SWITCHES:
            fail("%s: there is no switch %r; the switches are %s" % (ctx.label, name, ", ".join(SWITCHES)))
        if name in ctx.attr.enable and name in ctx.attr.disable:
            fail("%s: %r is in both `enable` and `disable`" % (ctx.label, name))
    flagged_off = [flag.label.name for flag in ctx.attr._switches if not flag[BuildSettingInfo].value]
    return [name for name in SWITCHES if name in ctx.attr.disable + flagged_off and name not in ctx.attr.enable]

SETTINGS_ATTRS = flag_attrs(["check", "cxx_exceptions", "drop_unreachable", "line_directives", "verify"]) | {
    "check": _switch("Whether the program asserts what the compiler proved: `on` or `off`. `auto` follows `//rules:check`."),
    "cxx_exceptions": _switch(
        "Whether a Ruby exception runs the destructors of the C++ frames that it leaves: `on` or `off`. " +
        "`auto` follows `//rules:cxx_exceptions`, but is on with a gem that is written in C++.",
    ),
    "disable": attr.string_list(doc = "Optimisations to switch off, whatever their flags say. `bc2cpp switches` lists them."),
    "drop_unreachable": _switch("Whether to leave out the methods and gems that the program cannot reach. `auto` follows `//rules:drop_unreachable`."),
    "enable": attr.string_list(doc = "Optimisations to keep on, whatever their flags say."),
    "gc_move": _switch(
        "Whether the collector may move Arrays and Strings: `on` or `off`. " +
        "`auto` follows `//rules:gc_move`, but is off with a host, or with a C gem that lacks `gc_may_move`.",
    ),
    "gc_reembed": _switch("Like `gc_move`, for putting contents back inside their Array or String; `auto` follows `//rules:gc_reembed`."),
    "gc_stress": _switch("Whether the program starts with `GC.stress` on: `on` or `off`. `auto` follows `//rules:gc_stress`."),
    "line_directives": _switch("Whether debuggers and profilers see Ruby lines. `auto` follows `//rules:line_directives`, but is on with `-c dbg`."),
    "sanitizer": attr.string(
        doc = "`none`, `address`, `thread`, `undefined` or `address,undefined`; `auto` follows `//rules:sanitizer`.",
        default = "auto",
        values = ["auto"] + SANITIZERS,
    ),
    "verify": _switch("Whether the compiler checks its IR after every pass. `auto` follows `//rules:verify`."),
    "_switches": attr.label_list(default = [_flag(name) for name in SWITCHES]),
}

def _apply_settings_impl(_settings, attr):
    return {_SANITIZER: attr.sanitizer}

apply_settings = transition(implementation = _apply_settings_impl, inputs = [], outputs = [_SANITIZER])

def _clear_settings_impl(_settings, _attr):
    return {_SANITIZER: "auto"}

clear_settings = transition(implementation = _clear_settings_impl, inputs = [], outputs = [_SANITIZER])

def _check_platform(ctx):
    def has(constraint):
        return ctx.target_platform_has_constraint(constraint[platform_common.ConstraintValueInfo])

    if not has(ctx.attr._os) or not any([has(cpu) for cpu in ctx.attr._cpus]):
        fail("rules_mruby builds for Linux on x86-64 and aarch64, not for the platform %s" % ctx.fragments.platform.platform)

def _settings_impl(ctx):
    _check_platform(ctx)
    copts, linkopts = [], []
    sanitizer = ctx.attr._target_sanitizer[BuildSettingInfo].value
    if sanitizer == "auto":
        sanitizer = ctx.attr._sanitizer[BuildSettingInfo].value
    if sanitizer != "none":
        linkopts.append("-fsanitize=" + sanitizer)
        copts += linkopts + ["-O1", "-g1", "-fno-omit-frame-pointer", "-fno-sanitize-recover=all"]
    return [SettingsInfo(copts = copts, linkopts = linkopts)]

settings = rule(
    implementation = _settings_impl,
    attrs = {
        "_cpus": attr.label_list(default = ["@platforms//cpu:aarch64", "@platforms//cpu:x86_64"]),
        "_os": attr.label(default = "@platforms//os:linux"),
        "_sanitizer": attr.label(default = "//rules:sanitizer"),
        "_target_sanitizer": attr.label(default = ":target_sanitizer"),
    },
    fragments = ["platform"],
)
