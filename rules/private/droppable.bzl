"""Lets a program's link drop the built-in methods and gems that it cannot reach. See tools/droppable."""

load(":gem.bzl", "MrubyGemInfo", "start_function")
load(":settings.bzl", "clear_settings")

# An edge takes one transition, and the tool needs two, so it is reached through an `exec_tool`.
DROPPABLE_ATTRS = {"_droppable": attr.label(default = ":droppable_tool", cfg = clear_settings)}

exec_tool = rule(
    implementation = lambda ctx: [DefaultInfo(files = depset([ctx.executable.tool]))],
    attrs = {"tool": attr.label(executable = True, cfg = "exec")},
)

LeanInfo = provider(doc = "A library without unwind tables, which only debuggers and C++ exceptions read.", fields = ["cc_info"])

def label_functions(ctx, objects, callers):
    """Returns copies of mruby's objects in which a program can override the functions of methods, and lean ones."""
    copies, lean = [
        [ctx.actions.declare_file("%s_%s/%d_%s" % (ctx.label.name, folder, i, file.basename)) for i, file in enumerate(objects)]
        for folder in ["labelled", "lean"]
    ]
    args = ctx.actions.args().add("label")
    for flag, files in {"caller": callers, "in": objects, "lean": lean, "out": copies}.items():
        args.add_all(files, format_each = "--" + flag + "=%s")
    ctx.actions.run(
        executable = ctx.files._droppable[0],
        arguments = [args],
        inputs = objects + callers,
        outputs = copies + lean,
        mnemonic = "LabelMethods",
    )
    return copies, lean

def _droppable_table_impl(ctx):
    # The table is the same for every processor, so a cross build asks the build machine's mruby.
    native = ctx.fragments.platform.platform == ctx.fragments.platform.host_platform
    probes = [probe[DefaultInfo].files_to_run.executable for probe in (ctx.attr.probes if native else ctx.attr.exec_probes)]
    out = ctx.actions.declare_file(ctx.label.name + ".json")
    args = ctx.actions.args().add("table").add(out, format = "--out=%s").add(probes[0], format = "--probe=%s")
    for target, probe in zip(ctx.attr.gems, probes[1:]):
        gem = target[MrubyGemInfo].gems[-1]
        args.add("--gem=" + json.encode({
            "extends": ctx.attr.extends.get(target.label.name, []),
            "names": ctx.attr.needed_by.get(target.label.name, []),
            "probe": probe.path,
            "start": start_function(gem),
            "unit": gem.unit.name if gem.unit else "",
        }))
    scanned = ctx.attr.presym[OutputGroupInfo].scanned
    ctx.actions.run(
        executable = ctx.files._droppable[0],
        arguments = [args.add_all(scanned)],
        inputs = depset(probes, transitive = [scanned]),
        outputs = [out],
        mnemonic = "DroppableTable",
    )
    return [DefaultInfo(files = depset([out]))]

droppable_table = rule(
    doc = "Lists the names that keep each C function and optional gem in a program.",
    implementation = _droppable_table_impl,
    attrs = DROPPABLE_ATTRS | {
        "exec_probes": attr.label_list(doc = "The same as `probes`.", cfg = "exec"),
        "extends": attr.string_list_dict(doc = "By gem: methods that it replaces, but that act as before without its objects."),
        "gems": attr.label_list(providers = [MrubyGemInfo]),
        "needed_by": attr.string_list_dict(doc = "By gem: names that need it, besides those that it defines."),
        "presym": attr.label(),
        "probes": attr.label_list(doc = "One with no optional gem, then one with each of `gems`."),
    },
    fragments = ["platform"],
)
