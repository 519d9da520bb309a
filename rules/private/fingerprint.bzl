"""Identifies the machine's C compiler, which Bazel's auto-configured toolchain does not hash."""

def _compiler_fingerprint_impl(ctx):
    name = ctx.getenv("CC") or "gcc"
    compiler = ctx.path(name) if name.startswith("/") else ctx.which(name)
    text = ""
    if compiler and compiler.exists:
        ctx.watch(compiler.realpath)
        text = "".join([ctx.execute([compiler, flag], environment = {"LC_ALL": "C"}).stdout for flag in ["--version", "-dumpmachine"]])
    ctx.file("fingerprint.txt", text)
    ctx.file("BUILD.bazel", 'exports_files(["fingerprint.txt"])\n')

compiler_fingerprint = repository_rule(
    implementation = _compiler_fingerprint_impl,
    configure = True,
    local = True,
)
