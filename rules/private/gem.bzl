"""Gems: what each one contributes, and the code that initialises a set of them."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load(":actions.bzl", "MRBC_ATTRS", "mrbc")
load(":cc.bzl", "compile_sources", "header_context")
load(":settings.bzl", "flag_attrs", "is_on")

MrubyGemInfo = provider(
    doc = "A set of gems.",
    fields = {"gems": "list of structs, each gem after those that it depends on"},
)

# Built-in gems have a place in a fixed order; all others follow them.
_FOREIGN_RANK = 1 << 20

def collect_gems(targets):
    """Returns the gems of targets, once each, in initialisation order."""
    gems = {}
    for target in targets:
        for gem in target[MrubyGemInfo].gems:
            if gems.setdefault(gem.name, gem).label != gem.label:
                fail("two gems are named %s: %s and %s" % (gem.name, gems[gem.name].label, gem.label))
    return sorted(gems.values(), key = lambda gem: gem.rank)

def units_of(gems):
    return [gem.unit for gem in gems if gem.unit]

def compile_foreign_c(ctx, gem, mruby, copts):
    """Compiles the C and C++ of a gem that is not built in, against mruby's compilation context."""

    # The symbol table is fixed before the gem is known, so its MRB_SYM interns at run time.
    flags = copts + ["-DMRB_NO_PRESYM"] + gem.foreign.copts
    return compile_sources(ctx, "%s_gem_%s" % (ctx.label.name, gem.name), gem.foreign.srcs, [mruby, gem.foreign.cc_info.compilation_context], flags)

def _gc_permissions(ctx, gems, hosted):
    # C code written for stock mruby may keep an address where the collector cannot see it.
    safe = not hosted and all([gem.foreign.gc_may_move for gem in gems if gem.foreign and gem.has_c])
    permissions = ["MRB_" + name.upper() for name in ["gc_reembed", "gc_move"] if is_on(ctx, name, auto = None if safe else False)]
    return " | ".join(permissions) or "0"

def start_function(gem):
    return "mrb_start_" + gem.name

def gem_init_source(ctx, name, gems, hosted = False, cxx_exceptions = False):
    """Writes mrb_init_mrbgems, which mrb_open calls.

    Args:
      ctx: the rule's context.
      name: stem of the C file.
      gems: gems in initialisation order.
      hosted: whether a C or C++ host owns the state.
      cxx_exceptions: whether a Ruby exception runs C++ destructors.

    Returns:
      The C file.
    """
    functions, definitions = [], []
    for gem in gems:
        steps, body = [], []
        if gem.has_c:
            final = "mrb_%s_gem_final" % gem.name
            functions.append(final)
            body.append("  mrb_state_atexit(mrb, %s);" % final)
            steps.append("mrb_%s_gem_init" % gem.name)

        # The core's own Ruby has been loaded by then.
        if gem.unit and gem.rank > 0:
            steps.append(gem.unit.name)
        functions += steps
        body += ["  step(mrb, %s);" % step for step in steps]
        definitions.append("\n".join(["OVERRIDABLE void %s(mrb_state *mrb) {" % start_function(gem)] + body + ["}\n"]))
    starts = ["  %s(mrb);" % start_function(gem) for gem in gems]
    if is_on(ctx, "gc_stress"):
        starts.insert(len([gem for gem in gems if not gem.foreign]), "  mrb_gc_stress(mrb, TRUE);")
    out = ctx.actions.declare_file(name + ".gem_init.c")
    ctx.actions.expand_template(
        template = ctx.file._gem_init_template,
        output = out,
        substitutions = {
            "@BODY@": "\n".join(starts),
            "@CXX_EXCEPTIONS@": str(int(cxx_exceptions)),
            "@DECLARATIONS@": "\n".join(["void %s(mrb_state *);" % function for function in functions]),
            "@DEFINITIONS@": "\n".join(definitions),
            "@GC_PERMISSIONS@": _gc_permissions(ctx, gems, hosted),
        },
    )
    return out

GEM_INIT_ATTRS = flag_attrs(["gc_move", "gc_reembed", "gc_stress"]) | {
    "_gem_init_template": attr.label(default = ":gem_init.c.tpl", allow_single_file = True),
}

def _gem_info(ctx, name, unit_name, **fields):
    unit = None
    if ctx.files.mrblib:
        bytecode = mrbc(ctx, ctx.files.mrblib, ctx.actions.declare_file(ctx.label.name + ".mrb"))
        unit = struct(name = unit_name or "mrb_%s_mrblib" % name, bytecode = bytecode, srcs = ctx.files.mrblib)
    gem = struct(name = name, label = ctx.label, unit = unit, **fields)
    return [
        DefaultInfo(files = depset([unit.bytecode] if unit else [])),
        MrubyGemInfo(gems = collect_gems([dep for dep in ctx.attr.deps if MrubyGemInfo in dep]) + [gem]),
    ]

def _builtin_gem_impl(ctx):
    return _gem_info(
        ctx,
        ctx.attr.gem_name,
        ctx.attr.unit_name,
        rank = ctx.attr.rank,
        has_c = ctx.attr.has_c,
        opens_world = ctx.attr.opens_world,
        foreign = None,
    )

builtin_gem = rule(
    doc = "A gem whose C code is part of libmruby.",
    implementation = _builtin_gem_impl,
    attrs = MRBC_ATTRS | {
        "deps": attr.label_list(providers = [MrubyGemInfo]),
        "gem_name": attr.string(mandatory = True),
        "has_c": attr.bool(),
        "mrblib": attr.label_list(allow_files = [".rb"]),
        "opens_world": attr.bool(doc = "Whether it can define methods that the compiler never sees."),
        "rank": attr.int(doc = "Place in the initialisation order; 0 is the core."),
        "unit_name": attr.string(),
    },
)

def _mruby_gem_impl(ctx):
    name = (ctx.attr.gem_name or ctx.label.name).replace("-", "_")
    if not name.replace("_", "a").isalnum():
        fail("a gem's name has only letters, digits, - and _, unlike %r; set gem_name" % name)
    srcs = [f for f in ctx.files.srcs if f.extension in ["c", "cc", "cpp", "cxx"]]
    headers = [f for f in ctx.files.srcs if f not in srcs] + ctx.files.hdrs
    includes = [paths.normalize(paths.join(ctx.label.workspace_root, ctx.label.package, folder)) for folder in ctx.attr.includes]
    cc_infos = [CcInfo(compilation_context = header_context(headers, includes))]
    cc_infos += [dep[CcInfo] for dep in ctx.attr.deps if CcInfo in dep]
    cc_infos += [gem.foreign.cc_info for gem in collect_gems([dep for dep in ctx.attr.deps if MrubyGemInfo in dep]) if gem.foreign]
    foreign = struct(srcs = srcs, copts = ctx.attr.copts, gc_may_move = ctx.attr.gc_may_move, cc_info = cc_common.merge_cc_infos(cc_infos = cc_infos))
    return _gem_info(ctx, name, None, rank = _FOREIGN_RANK, has_c = bool(srcs), opens_world = True, foreign = foreign)

mruby_gem = rule(
    doc = """A gem in mruby's usual layout, written against the stock C API.

Its C code defines `mrb_NAME_gem_init` and `mrb_NAME_gem_final`, and its Ruby is compiled.
Each program that lists the gem builds it with that program's settings, and keeps its
guards, since the compiler cannot see what the gem defines.""",
    implementation = _mruby_gem_impl,
    attrs = MRBC_ATTRS | {
        "copts": attr.string_list(doc = "More flags for compiling `srcs`."),
        "deps": attr.label_list(doc = "Gems to initialise first, and C or C++ libraries.", providers = [[MrubyGemInfo], [CcInfo]]),
        "gc_may_move": attr.bool(doc = "Whether the C code keeps no address of an Array, a String or their contents beyond the call that got it."),
        "gem_name": attr.string(doc = "NAME above, with `_` for `-`. The default is the target's name."),
        "hdrs": attr.label_list(doc = "Headers that other gems and hosts may include.", allow_files = True),
        "includes": attr.string_list(doc = "Folders to search for headers, relative to the package.", default = ["include"]),
        "mrblib": attr.label_list(doc = "Ruby files, run in this order after the C code.", allow_files = [".rb"]),
        "srcs": attr.label_list(doc = "C and C++ files, and private headers.", allow_files = True),
    },
)

def _mruby_gem_set_impl(ctx):
    return [MrubyGemInfo(gems = collect_gems(ctx.attr.gems))]

mruby_gem_set = rule(
    doc = "A list of gems under one name, like a gembox.",
    implementation = _mruby_gem_set_impl,
    attrs = {"gems": attr.label_list(doc = "Gems and other sets.", providers = [MrubyGemInfo])},
)
