load("@bazel_skylib//rules:copy_file.bzl", "copy_file")
load("@rules_mruby//rules/private:native.bzl", "native_headers", "native_library")

exports_files([
    "LICENCE.md",
    "deps/sljit/sljit_src/sljitLir.h",
])

[
    copy_file(
        name = "copy_" + out.replace("/", "_"),
        src = src,
        out = out,
    )
    for src, out in {
        "src/config.h.generic": "private/config.h",
        "src/pcre2.h.generic": "include/pcre2.h",
        "src/pcre2_chartables.c.dist": "pcre2_chartables.c",
    }.items()
]

# C files that other C files include.
TEXTUAL = [
    "src/pcre2_jit_match.c",
    "src/pcre2_jit_misc.c",
    "src/pcre2_ucptables.c",
]

native_headers(
    name = "headers",
    hdrs = ["include/pcre2.h"],
    defines = [
        "PCRE2_CODE_UNIT_WIDTH=8",
        "PCRE2_STATIC",
    ],
)

native_headers(
    name = "private_headers",
    hdrs = ["private/config.h"] + TEXTUAL + glob([
        "deps/sljit/sljit_src/**",
        "src/*.h",
    ]),
    defines = [
        "HAVE_CONFIG_H",
        "HAVE_MEMMOVE",
        "LINK_SIZE=4",  # With 2, a compiled pattern ends at 64 KiB.
        "SUPPORT_JIT",
        "SUPPORT_UNICODE",
    ],
    includes = [":src"],
)

native_library(
    name = "pcre2",
    srcs = ["pcre2_chartables.c"] + glob(
        ["src/pcre2_*.c"],
        exclude = TEXTUAL + [
            "src/pcre2_dfa_match.c",
            "src/pcre2_dftables.c",
            "src/pcre2_fuzzsupport.c",
            "src/pcre2_jit_test.c",
            "src/pcre2_printint.c",
        ],
    ),
    private_deps = [":private_headers"],
    visibility = ["//visibility:public"],
    deps = [":headers"],
)
