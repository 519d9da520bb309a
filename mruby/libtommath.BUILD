load("@bazel_skylib//rules:write_file.bzl", "write_file")
load("@rules_mruby//rules/private:native.bzl", "native_headers", "native_library")

exports_files(["LICENSE"])

PARTS = glob(["bn_*.c"])

# One translation unit builds faster than 160 tiny ones, and inlines across them.
write_file(
    name = "amalgamation",
    out = "tommath.c",
    content = ['#include "%s"' % part for part in PARTS] + [""],
)

native_headers(
    name = "headers",
    hdrs = ["tommath.h"],
    includes = [":."],
)

native_headers(
    name = "private_headers",
    hdrs = PARTS + glob(["*.h"]),
)

native_library(
    name = "libtommath",
    srcs = ["tommath.c"],
    private_deps = [":private_headers"],
    visibility = ["//visibility:public"],
    deps = [":headers"],
)
