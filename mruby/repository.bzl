"""Unpacks and patches mruby, and lists what the build cannot find with a glob."""

_SOURCE_FOLDERS = ["include", "mrbgems", "mrblib", "src"]
_MAX_DEPTH = 8

def _files_under(ctx, folders):
    files = []
    for _ in range(_MAX_DEPTH):
        entries = [folder + "/" + entry.basename for folder in folders for entry in ctx.path(folder).readdir(watch = "no")]
        folders = [entry for entry in entries if ctx.path(entry).is_dir]
        files += [entry for entry in entries if entry not in folders]
    return sorted(files)

def _children(folder):
    return sorted(folder.readdir(watch = "yes"), key = str) if folder.exists else []

def _manifests(ctx, gems):
    """Wraps each gem.bzl in a function, because `load` needs a fixed list of files and names."""
    lines = ["MANIFESTS = {}"]
    for gem in _children(gems):
        manifest = gem.get_child("gem.bzl")
        ctx.watch(manifest)
        body = ["REPLACES = []", "LIBRARIES = []", "EXTENDS = []"]
        body += ctx.read(manifest).splitlines() if manifest.exists else []
        body.append("MANIFESTS[%r] = struct(replaces = REPLACES, libraries = LIBRARIES, extends = EXTENDS)" % gem.basename)
        lines += ["def _%s():" % gem.basename] + ["    " + line for line in body] + ["_%s()" % gem.basename]
    return "\n".join(lines) + "\n"

def _apply(ctx, patch):
    # Bazel's own ctx.patch rejects some valid diffs.
    result = ctx.execute(["patch", "--batch", "--forward", "--fuzz=0", "--no-backup-if-mismatch", "-p1", "-i", patch])
    if result.return_code:
        fail("cannot apply %s:\n%s%s" % (patch, result.stdout, result.stderr))

def _mruby_repository_impl(ctx):
    package = ctx.path(Label(":repository.bzl")).dirname
    ctx.extract(ctx.attr.archive, stripPrefix = ctx.attr.strip_prefix)
    for patch in _children(package.get_child("patches")):
        if patch.basename.endswith(".patch") and "\n--- a/" in ctx.read(patch, watch = "yes"):
            _apply(ctx, patch)
    ctx.file("BUILD.bazel", 'exports_files(glob(["**"]))\n')
    ctx.file("files.bzl", "STOCK_FILES = %r\n" % _files_under(ctx, _SOURCE_FOLDERS))
    ctx.file("manifests.bzl", _manifests(ctx, package.get_child("gems")))

mruby_repository = repository_rule(
    doc = "mruby's source with every patch of patches/ applied.",
    implementation = _mruby_repository_impl,
    attrs = {
        "archive": attr.label(mandatory = True),
        "strip_prefix": attr.string(),
    },
)
