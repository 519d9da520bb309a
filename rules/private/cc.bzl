"""Compiles and links C and C++ with the flags that mruby and generated code need."""

load("@rules_cc//cc:find_cc_toolchain.bzl", "find_cc_toolchain", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")

_COMMON_FLAGS = [
    "-ffp-contract=off",
    "-fno-strict-aliasing",
    "-fno-stack-protector",
    "-ffunction-sections",
    "-fdata-sections",
    # Otherwise gcc pairs up stores, and reloads two words that were just stored as one vector, which stalls.
    "-fno-tree-slp-vectorize",
    # A fortified longjmp refuses to move between the stacks of Fibers.
    "-U_FORTIFY_SOURCE",
]

OPTIMIZE_FLAGS = ["-O2", "-fomit-frame-pointer"]
GENERATED_FLAGS = _COMMON_FLAGS + ["-std=c++17", "-fno-exceptions", "-fno-math-errno", "-w"] + [
    # Otherwise gcc computes both halves of a guard before it branches.
    "--param=logical-op-non-short-circuit=0",
    # These spare gcc work that gains generated code nothing.
    "--param=dse-max-alias-queries-per-store=10",
    "--param=ggc-min-heapsize=400000",
    "--param=ipa-max-aa-steps=100",
    "--param=max-fields-for-field-sensitive=0",
    "--param=max-gcse-memory=1",
    "--param=sccvn-max-alias-queries-per-access=30",
    "-fno-schedule-insns2",
]
LINK_FLAGS = ["-Wl,--gc-sections", "-lm", "-pthread"]

# Only a program's own code assumes a fixed address; mruby is shared with hosts.
PROGRAM_FLAGS = ["-fno-pie"]
PROGRAM_LINK_FLAGS = [
    "-no-pie",
    # Loading the shared C++ library slows every start.
    "-static-libgcc",
    "-static-libstdc++",
]

CC_ATTRS = {
    "_fingerprint": attr.label(default = "@compiler_fingerprint//:fingerprint.txt", allow_single_file = True),
    # It refuses an unsupported platform before any rule can miss a toolchain for it.
    "_platform_check": attr.label(default = ":settings"),
    "_static_cxx": attr.label(default = ":static/libstdc++.so", allow_single_file = True),
}

CC_RULE = {
    "fragments": ["cpp"],
    "toolchains": use_cc_toolchain(),
}

def _common(ctx, name):
    toolchain = find_cc_toolchain(ctx)
    return {
        "actions": ctx.actions,
        "cc_toolchain": toolchain,
        "feature_configuration": cc_common.configure_features(
            ctx = ctx,
            cc_toolchain = toolchain,
            requested_features = ctx.features,
            unsupported_features = ctx.disabled_features + ["supports_pic"],
        ),
        "name": name,
    }

def _compile(ctx, name, srcs, contexts, flags):
    common = _common(ctx, name)

    # A toolchain that ships its compiler already has it among its inputs.
    on_machine = common["cc_toolchain"].compiler_executable.startswith("/")
    optimize = [] if ctx.var["COMPILATION_MODE"] == "dbg" else OPTIMIZE_FLAGS
    return cc_common.compile(
        srcs = srcs,
        compilation_contexts = contexts,
        user_compile_flags = optimize + flags,
        additional_inputs = [ctx.file._fingerprint] if on_machine else [],
        **common
    )[1]

def merge_objects(outputs):
    return cc_common.merge_compilation_outputs(compilation_outputs = outputs)

def compile_sources(ctx, name, srcs, contexts, flags):
    """Compiles hand-written C and C++ files."""
    return merge_objects([
        _compile(ctx, name + "_c", [f for f in srcs if f.extension == "c"], contexts, _COMMON_FLAGS + ["-std=gnu11"] + flags),
        _compile(ctx, name + "_cxx", [f for f in srcs if f.extension != "c"], contexts, _COMMON_FLAGS + ["-std=gnu++17"] + flags),
    ])

def compile_generated(ctx, name, srcs, contexts, flags):
    """Compiles the C++ files that bc2cpp wrote."""
    return _compile(ctx, name, srcs, contexts, GENERATED_FLAGS + flags)

def archive(ctx, name, objects, deps = [], flags = [], alwayslink = False):
    """Returns a linking context with one static library, followed by those of deps."""
    return cc_common.create_linking_context_from_compilation_outputs(
        compilation_outputs = objects,
        linking_contexts = deps,
        user_link_flags = flags,
        alwayslink = alwayslink,
        disallow_dynamic_library = True,
        **_common(ctx, name)
    )[0]

def link(ctx, objects, deps, flags = [], inputs = []):
    """Returns an executable that has the target's name."""
    return cc_common.link(
        compilation_outputs = objects,
        linking_contexts = deps,
        user_link_flags = flags,
        additional_inputs = inputs,
        **_common(ctx, ctx.label.name)
    ).executable

def link_program(ctx, objects, deps, flags = []):
    """Like `link`, at a fixed address and with the C++ library built in."""
    stand_in = ctx.file._static_cxx
    return link(ctx, objects, deps, PROGRAM_LINK_FLAGS + ["-L" + stand_in.dirname] + flags, [stand_in])

def header_context(hdrs, includes, defines = []):
    """Returns a compilation context; includes are relative to the execution root."""
    return cc_common.create_compilation_context(
        headers = depset(hdrs),
        includes = depset(includes, order = "preorder"),
        defines = depset(defines),
    )
