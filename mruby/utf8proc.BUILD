load("@rules_mruby//rules/private:native.bzl", "native_headers", "native_library")

exports_files(["LICENSE.md"])

native_headers(
    name = "headers",
    hdrs = ["utf8proc.h"],
    defines = ["UTF8PROC_STATIC"],
    includes = [":."],
)

native_headers(
    name = "private_headers",
    hdrs = ["utf8proc_data.c"],
)

native_library(
    name = "utf8proc",
    srcs = ["utf8proc.c"],
    private_deps = [":private_headers"],
    visibility = ["//visibility:public"],
    deps = [":headers"],
)
