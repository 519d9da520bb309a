"""The actions that run mrbc and bc2cpp."""

MRBC_ATTRS = {"_mrbc": attr.label(default = "//mruby:mrbc", executable = True, cfg = "exec")}
BC2CPP_ATTRS = {"_bc2cpp": attr.label(default = "//bc2cpp/cmd/bc2cpp", executable = True, cfg = "exec")}

def mrbc(ctx, srcs, out, flags = []):
    """Compiles Ruby files into one output, which it returns."""
    ctx.actions.run(
        executable = ctx.executable._mrbc,
        arguments = [ctx.actions.args().add_all(flags).add("-o", out).add_all(srcs)],
        inputs = srcs,
        outputs = [out],
        mnemonic = "RubyToBytecode",
        progress_message = "Compiling %{input} to bytecode",
    )
    return out

def _translate(ctx, sources, core, flags, droppable, outputs, mnemonic, progress_message):
    """Runs `bc2cpp translate`. `outputs` is a list of (flag, file) pairs."""
    args = ctx.actions.args()
    args.use_param_file("@%s", use_always = True)
    args.set_param_file_format("multiline")
    args.add_all(flags)
    args.add_all(droppable, format_each = "--droppable=%s")
    args.add_all(sources.keys(), format_each = "--source-name=%s")
    args.add_all(sources.values(), format_each = "--source=%s")
    args.add_all([unit.name for unit in core], format_each = "--core-name=%s")
    args.add_all([unit.bytecode for unit in core], format_each = "--core=%s")
    for flag, file in outputs:
        args.add(file, format = "--" + flag + "=%s")
    ctx.actions.run(
        executable = ctx.executable._bc2cpp,
        arguments = ["translate", args],
        inputs = sources.values() + [unit.bytecode for unit in core] + droppable,
        outputs = [file for _, file in outputs],
        mnemonic = mnemonic,
        progress_message = progress_message,
        execution_requirements = {
            "requires-worker-protocol": "proto",
            "supports-multiplex-sandboxing": "1",
            "supports-multiplex-workers": "1",
            "supports-worker-cancellation": "1",
            "supports-workers": "1",
            "worker-key-mnemonic": "BytecodeToCpp",
        },
    )
    return [file for _, file in outputs]

def bc2cpp(ctx, name, sources, core, shards, flags, droppable = []):
    """Translates bytecode to C++.

    Args:
      ctx: the rule's context, with BC2CPP_ATTRS.
      name: stem of the output files.
      sources: dict from a Ruby file's name to its bytecode.
      core: the units of core Ruby, in initialisation order.
      shards: how many files share the code.
      flags: more flags for `bc2cpp translate`.
      droppable: a list of the output of a `droppable_table`, or an empty one.

    Returns:
      The C++ files: the shards, then the data.
    """
    outputs = [("out", ctx.actions.declare_file("%s.%s.cc" % (name, part))) for part in list(range(shards)) + ["data"]]
    return _translate(ctx, sources, core, flags, droppable, outputs, "BytecodeToCpp", "Translating %{label} to C++")

def explain(ctx, name, sources, core, flags, droppable):
    """Returns the reports of `bc2cpp explain`, which are made only if they are asked for."""
    outputs = [(flag, ctx.actions.declare_file(name + suffix)) for flag, suffix in [("explain", ".explain.txt"), ("explain-json", ".explain.json")]]
    return _translate(ctx, sources, core, flags, droppable, outputs, "ExplainRuby", "Explaining %{label}")

def translate_unit(ctx, unit, core, shards = 1):
    """Translates one unit of core Ruby into a function that has the unit's name."""
    return bc2cpp(ctx, "%s_units/%s" % (ctx.label.name, unit.name), {unit.name: unit.bytecode}, core, shards, ["--init=" + unit.name])
