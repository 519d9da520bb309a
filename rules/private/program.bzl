"""The rules that turn Ruby into native code."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load(":actions.bzl", "BC2CPP_ATTRS", "bc2cpp", "explain", "translate_unit")
load(":cc.bzl", "CC_ATTRS", "CC_RULE", "PROGRAM_FLAGS", "archive", "compile_generated", "compile_sources", "header_context", "link_program", "merge_objects")
load(":gem.bzl", "GEM_INIT_ATTRS", "MrubyGemInfo", "collect_gems", "compile_foreign_c", "gem_init_source", "units_of")
load(":library.bzl", "LIBRARY_ATTRS", "ruby_library", "source_name")
load(":runtime.bzl", "RuntimeInfo")
load(":settings.bzl", "SETTINGS_ATTRS", "apply_settings", "disabled_switches", "is_on")

_PROGRAM_ATTRS = LIBRARY_ATTRS | BC2CPP_ATTRS | CC_ATTRS | GEM_INIT_ATTRS | SETTINGS_ATTRS | {
    "base_gems": attr.label(
        doc = "The set of gems that `gems` adds to. `@rules_mruby//mruby:core_gems` is the smallest.",
        default = "//rules:base_gems",
        providers = [MrubyGemInfo],
    ),
    "copts": attr.string_list(doc = "More flags for compiling the generated C++."),
    "main": attr.label(
        doc = "The file to run. The default is the only file of `srcs`, or else `NAME.rb` or `main.rb`.",
        allow_single_file = [".rb"],
    ),
    "shards": attr.int(doc = "How many C++ files share the code. More compile in parallel, and an edit recompiles less.", default = 8),
    "_core": attr.label(default = "//mruby:core_gems"),
}

_EXECUTABLE_ATTRS = _PROGRAM_ATTRS | {
    "env": attr.string_dict(doc = "Environment variables for `bazel run` and `bazel test`. `$(rootpath)` of `data` is expanded."),
    "linkopts": attr.string_list(doc = "More flags for the linker."),
    "_runtime": attr.label(default = "//mruby:runtime", cfg = apply_settings),
}

def _main(ctx):
    if ctx.file.main:
        return ctx.file.main
    if len(ctx.files.srcs) == 1:
        return ctx.files.srcs[0]
    for name in [ctx.label.name + ".rb", "main.rb"]:
        matches = [src for src in ctx.files.srcs if src.basename == name]
        if len(matches) == 1:
            return matches[0]
    fail("%s: set `main`, or put one %s.rb or main.rb in `srcs`" % (ctx.label, ctx.label.name))

def _is_open(gems, init):
    # A host can call and redefine anything.
    return init or any([gem.opens_world for gem in gems])

def _debugging(ctx):
    return is_on(ctx, "line_directives", auto = ctx.var["COMPILATION_MODE"] == "dbg" or None)

def _translate(ctx, library, main, gems, init, droppable):
    """Returns the output groups."""
    if ctx.attr.shards < 1:
        fail("%s: `shards` must be at least 1" % ctx.label)
    flags = ["--main=" + source_name(main)]
    flags += ["--load-path=" + folder for folder in library.load_path.to_list()]
    flags += ["--disable=" + name for name in disabled_switches(ctx)]
    if init:
        flags.append("--init=" + init)
    if _is_open(gems, init):
        flags.append("--open")
    if _debugging(ctx):
        flags.append("--line-directives")
    flags += ["--" + mode for mode in ["check", "verify"] if is_on(ctx, mode)]
    sources = dict(sorted(library.sources.to_list(), key = lambda source: source[0]))
    return {
        "cpp": bc2cpp(ctx, ctx.label.name, sources, units_of(gems), ctx.attr.shards, flags, droppable),
        "explain": explain(ctx, ctx.label.name, sources, units_of(gems), flags, droppable),
    }

def _compile_foreign_gem(ctx, runtime, gem, core, defines):
    name = "%s_gem_%s" % (ctx.label.name, gem.name)
    mruby = runtime.libmruby.compilation_context
    objects = [compile_foreign_c(ctx, gem, mruby, runtime.copts + ["-D" + define for define in defines])]
    if gem.unit:
        objects.append(compile_generated(ctx, name, translate_unit(ctx, gem.unit, core), [mruby], runtime.copts))
    return merge_objects(objects)

def _compile_program(ctx, init = None):
    """Returns the objects of a program and its foreign gems, and a CcInfo of what they link."""
    main = _main(ctx)
    library = ruby_library(ctx, depset(ctx.files.srcs + [main]).to_list())
    gems = collect_gems([ctx.attr._core, ctx.attr.base_gems] + ctx.attr.deps + ctx.attr.gems)
    foreign = [gem for gem in gems if gem.foreign]
    runtime = ctx.attr._runtime[0][RuntimeInfo]
    contexts = [runtime.libmruby.compilation_context]
    name = ctx.label.name

    cxx_gem = any([src.extension != "c" for gem in foreign for src in gem.foreign.srcs])
    cxx_exceptions = is_on(ctx, "cxx_exceptions", auto = cxx_gem or None)
    defines = ["MRB_CXX_EXCEPTIONS"] if cxx_exceptions else []

    dropping = is_on(ctx, "drop_unreachable") and not _is_open(gems, init)
    libmruby = runtime.lean if dropping and not cxx_exceptions and not _debugging(ctx) else runtime.libmruby

    generated = _translate(ctx, library.info, main, gems, init, runtime.droppable if dropping else [])
    objects = [
        compile_generated(ctx, name, generated["cpp"], contexts, runtime.copts + ([] if init else PROGRAM_FLAGS) + ctx.attr.copts),
        compile_sources(ctx, name, [gem_init_source(ctx, name, gems, bool(init), cxx_exceptions)], contexts, runtime.copts),
    ] + [_compile_foreign_gem(ctx, runtime, gem, units_of(gems), defines) for gem in foreign]

    cc_infos = [CcInfo(linking_context = runtime.units[gem.unit.name]) for gem in gems if gem.unit and not gem.foreign]
    cc_infos += [gem.foreign.cc_info for gem in foreign] + [libmruby]

    # A host that is not itself sanitized must still make its catch points as mruby does.
    if any([copt.startswith("-fsanitize=address") for copt in runtime.copts]):
        defines.append("MRB_LIBC_SETJMP")
    cc_infos.append(CcInfo(compilation_context = header_context([], [], defines)))
    return struct(
        objects = merge_objects(objects),
        deps = cc_common.merge_cc_infos(cc_infos = cc_infos),
        runfiles = library.runfiles,
        output_groups = OutputGroupInfo(**generated),
    )

def _executable_impl(ctx):
    program = _compile_program(ctx)
    executable = link_program(ctx, program.objects, [program.deps.linking_context], ctx.attr.linkopts)
    return [
        DefaultInfo(executable = executable, runfiles = program.runfiles),
        RunEnvironmentInfo({name: ctx.expand_location(value, ctx.attr.data) for name, value in ctx.attr.env.items()}),
        program.output_groups,
    ]

mruby_cpp_binary = rule(
    doc = "A native program. It needs no Ruby source or bytecode at run time. The output group `cpp` holds the generated C++, and `explain` the reports of `bc2cpp explain`.",
    implementation = _executable_impl,
    attrs = _EXECUTABLE_ATTRS,
    executable = True,
    **CC_RULE
)

mruby_cpp_test = rule(
    doc = """A native program that passes if it exits with status 0.

With the library `@rules_mruby//rules/testing` it honours `--test_filter` and reports each case in JUnit XML.""",
    implementation = _executable_impl,
    attrs = _EXECUTABLE_ATTRS,
    test = True,
    **CC_RULE
)

def _mruby_cpp_library_impl(ctx):
    init = ctx.attr.init or ctx.label.name.replace("-", "_") + "_init"
    if not init.replace("_", "a").isalnum() or init[0].isdigit():
        fail("%s: %r is not a C identifier; set `init`" % (ctx.label, init))
    program = _compile_program(ctx, init)
    header = ctx.actions.declare_file(ctx.label.name + ".h")
    ctx.actions.expand_template(template = ctx.file._header_template, output = header, substitutions = {"@INIT@": init})
    own = CcInfo(
        compilation_context = cc_common.create_compilation_context(
            headers = depset([header]),
            quote_includes = depset([ctx.bin_dir.path + "/" + ctx.label.workspace_root]),
        ),
        linking_context = archive(ctx, ctx.label.name, program.objects, [program.deps.linking_context], alwayslink = True),
    )
    return [
        DefaultInfo(files = depset([header] + program.objects.objects), runfiles = program.runfiles),
        cc_common.merge_cc_infos(cc_infos = [own, CcInfo(compilation_context = program.deps.compilation_context)]),
        program.output_groups,
    ]

mruby_cpp_library = rule(
    doc = """Compiled Ruby for a C or C++ host, which lists it in `deps` like a `cc_library`.

It brings mruby, its headers, and a header `NAME.h` that declares `void INIT(mrb_state *)`.
That function runs `main`; afterwards the host calls Ruby with `mrb_funcall`.
An executable links one such target, which may have any number of `deps`.""",
    implementation = _mruby_cpp_library_impl,
    attrs = _PROGRAM_ATTRS | {
        "init": attr.string(doc = "INIT above. The default is `NAME_init`."),
        "_header_template": attr.label(default = ":library.h.tpl", allow_single_file = True),
        "_runtime": attr.label(default = "//mruby:hosted_runtime", cfg = apply_settings),
    },
    provides = [CcInfo],
    **CC_RULE
)
