"""Tests that compare what a program prints, or the build generates, with a file."""

load("@bazel_skylib//rules:diff_test.bzl", "diff_test")
load("@rules_shell//shell:sh_binary.bzl", "sh_binary")
load("@rules_shell//shell:sh_test.bzl", "sh_test")
load("//rules:defs.bzl", "mruby_cpp_binary")

def output_test(name, program, expected, args = [], data = [], **kwargs):
    """Passes if program exits with status 0, having printed the file expected."""
    sh_test(
        name = name,
        srcs = ["//tests:expect_output.sh"],
        args = ["$(rootpath %s)" % expected, "$(rootpath %s)" % program] + args,
        data = [expected, program] + data,
        **kwargs
    )

# buildifier: disable=unnamed-macro
def ruby_output_tests(pattern):
    """Tests each NAME.rb that has a NAME.out, as NAME.interpreted and as NAME.compiled.

    The folders beside a program hold what it requires and reads. A program in a
    folder named `eval` gets the gem of that name.

    Args:
      pattern: a glob for the .out files.
    """
    for expected in native.glob([pattern]):
        name = expected.removesuffix(".out")
        folder = name[:name.rfind("/") + 1]
        support = native.glob([folder + "*/**"], allow_empty = True)
        mruby_cpp_binary(
            name = name + ".bin",
            testonly = True,
            srcs = [file for file in support if file.endswith(".rb")],
            main = name + ".rb",
            gems = ["//mruby:eval"] if folder == "eval/" else [],
            shards = 2,
        )
        data = [name + ".rb"] + support
        output_test(name + ".compiled", name + ".bin", expected, data = data, tags = ["compiled"])
        output_test(name + ".interpreted", "//mruby", expected, ["$(rootpath %s.rb)" % name], data, tags = ["interpreted"])

def up_to_date_test(name, checked_in, generated):
    """Fails if a checked-in file differs from what the build generates. NAME.update rewrites it."""
    diff_test(
        name = name,
        failure_message = "To update it: bazel run //%s:%s.update" % (native.package_name(), name),
        file1 = checked_in,
        file2 = generated,
    )
    sh_binary(
        name = name + ".update",
        srcs = ["//tests:update.sh"],
        args = ["$(rootpath %s)" % generated, "$(rootpath %s)" % checked_in],
        data = [checked_in, generated],
    )
