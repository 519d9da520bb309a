load("@rules_mruby//rules/private:native.bzl", "native_binary", "native_headers", "native_library")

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
    name = "tables",
    srcs = ["utf8proc.c"],
    copts = ["-Dutf8proc_category=utf8proc_category_from_tables"],
    private_deps = [":private_headers"],
    deps = [":headers"],
)

native_binary(
    name = "categories",
    srcs = ["@rules_mruby//mruby:categories.c"],
    deps = [":tables"],
)

genrule(
    name = "write_categories",
    outs = ["category.c"],
    cmd = "$(execpath :categories) >$@",
    tools = [":categories"],
)

native_library(
    name = "utf8proc",
    srcs = ["category.c"],
    visibility = ["//visibility:public"],
    deps = [":tables"],
)
