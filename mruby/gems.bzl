"""The built-in gems, and the files that each part of mruby is built from."""

load("@mruby//:files.bzl", "STOCK_FILES")
load("@mruby//:manifests.bzl", "MANIFESTS")
load("//rules/private:droppable.bzl", "droppable_table")
load("//rules/private:gem.bzl", "builtin_gem")
load("//rules/private:native.bzl", "interpreter")

# mruby's other standard gems are replaced by ours.
_STOCK = ["mruby-cmath", "mruby-errno", "mruby-io", "mruby-socket", "mruby-compiler"]
_OURS = ["heap", "vm", "numeric", "string", "collections", "kernel", "syntax", "regexp", "eval"]

# In initialisation order.
GEMS = _STOCK + _OURS

# They need the parser, or let a program run code that the compiler has not seen.
EVAL_GEMS = ["mruby-compiler", "syntax", "eval"]

# A program can do without these and EVAL_GEMS.
OPTIONAL_GEMS = ["mruby-cmath", "mruby-socket", "regexp"]

# What leads to an optional gem without naming anything that it defines: `require`, or a method of the core.
_NEEDED_BY = {
    "mruby-socket": ["socket"],
    "regexp": ["!~", "__regexp", "__regexp_literal", "strscan"],
}

_DEPENDENCIES = {"eval": ["mruby-compiler", "syntax"]}

def _matches(path, pattern):
    """Matches a pattern in which `*` stands for any text, slashes included."""
    parts = pattern.split("*")
    if len(parts) == 1:
        return path == pattern
    if not path.startswith(parts[0]):
        return False
    rest = path[len(parts[0]):]
    for part in parts[1:-1]:
        if part not in rest:
            return False
        rest = rest[rest.find(part) + len(part):]
    return rest.endswith(parts[-1])

_REPLACED = [pattern for manifest in MANIFESTS.values() for pattern in manifest.replaces]
_KEPT = [path for path in STOCK_FILES if not any([_matches(path, pattern) for pattern in _REPLACED])]

def stock_files(folder, extensions, recursive = False):
    """Returns the labels of mruby's own files in a folder, less those that a gem replaces."""
    return [
        "@mruby//:" + path
        for path in _KEPT
        if path.startswith(folder + "/") and path.rpartition(".")[2] in extensions and (recursive or path.rpartition("/")[0] == folder)
    ]

def _files(gem, folder, extensions, recursive = False):
    if gem in _STOCK:
        return stock_files("mrbgems/%s/%s" % (gem, folder), extensions, recursive)
    patterns = ["gems/%s/%s/%s*.%s" % (gem, folder, "**/" if recursive else "", extension) for extension in extensions]
    return native.glob(patterns, allow_empty = True)

def gem_files(folder, extensions):
    """Returns the files that the gems have in one of their folders, in initialisation order."""
    return [file for gem in GEMS for file in _files(gem, folder, extensions)]

def headers():
    """Returns every file that a source may include."""
    stock = ["@mruby//:" + path for path in STOCK_FILES if path.rpartition(".")[2] in ["cstub", "def", "h"]]
    return stock + native.glob(["gems/**"], exclude = ["gems/*/test/**"] + ["**/*." + e for e in ["bzl", "c", "cc", "md", "rb"]], allow_empty = True)

def include_folders():
    """Returns the header search path, as labels."""
    ours = sorted({":" + file.partition("/include/")[0] + "/include": None for file in native.glob(["gems/*/include/**"], allow_empty = True)})
    stock = sorted({"@mruby//:" + path.partition("/include/")[0] + "/include": None for path in _KEPT if "/include/" in path})
    return ["//:."] + ours + ["@mruby//:include"] + stock + ["@mruby//:src", "@mruby//:mrbgems/mruby-compiler/core"]

def libraries(core_only = False):
    """Returns the C libraries of all gems, or only of those that add C to the core."""
    return sorted({
        "@" + library: None
        for gem, manifest in MANIFESTS.items()
        if not core_only or _files(gem, "core", ["c", "cc"])
        for library in manifest.libraries
    })

# buildifier: disable=unnamed-macro
def declare_gems():
    """Declares a target for each built-in gem."""
    for gem in MANIFESTS:
        if gem not in _OURS:
            fail("mruby/gems/%s has no place in the initialisation order of mruby/gems.bzl" % gem)
    for index, gem in enumerate(GEMS):
        builtin_gem(
            name = gem,
            gem_name = gem.replace("-", "_") if gem in _STOCK else "rules_mruby_" + gem,
            has_c = bool(_files(gem, "src", ["c", "cc"])),
            mrblib = _files(gem, "mrblib", ["rb"], recursive = True),
            opens_world = gem in EVAL_GEMS,
            rank = index + 1,
            deps = _DEPENDENCIES.get(gem, []),
            visibility = ["//visibility:public"],
        )

def declare_droppable(name, libmruby, presym):
    """Declares the table of what a program may drop, and the probes that it is made from."""
    probes = {name + "_probe": []} | {name + "_probe_" + gem: [gem] for gem in OPTIONAL_GEMS}
    for probe, gems in probes.items():
        interpreter(name = probe, srcs = ["probe.c"], gems = ["core_gems"] + gems, libmruby = libmruby)
    droppable_table(
        name = name,
        exec_probes = probes.keys(),
        extends = {gem: manifest.extends for gem, manifest in MANIFESTS.items()},
        gems = OPTIONAL_GEMS,
        needed_by = _NEEDED_BY,
        presym = presym,
        probes = probes.keys(),
    )
