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

def bc2cpp(ctx, name, sources, core, shards, flags):
    """Translates bytecode to C++.

    Args:
      ctx: the rule's context, with BC2CPP_ATTRS.
      name: stem of the output files.
      sources: dict from a Ruby file's name to its bytecode.
      core: the units of core Ruby, in initialisation order.
      shards: how many files share the code.
      flags: more flags for `bc2cpp translate`.

    Returns:
      The C++ files: the shards, then the data.
    """
    outs = [ctx.actions.declare_file("%s.%s.cc" % (name, part)) for part in list(range(shards)) + ["data"]]
    args = ctx.actions.args()
    args.use_param_file("@%s", use_always = True)
    args.set_param_file_format("multiline")
    args.add_all(flags)
    args.add_all(sources.keys(), format_each = "--source-name=%s")
    args.add_all(sources.values(), format_each = "--source=%s")
    args.add_all([unit.name for unit in core], format_each = "--core-name=%s")
    args.add_all([unit.bytecode for unit in core], format_each = "--core=%s")
    args.add_all(outs, format_each = "--out=%s")
    ctx.actions.run(
        executable = ctx.executable._bc2cpp,
        arguments = ["translate", args],
        inputs = sources.values() + [unit.bytecode for unit in core],
        outputs = outs,
        mnemonic = "BytecodeToCpp",
        progress_message = "Translating %{label} to C++",
        execution_requirements = {
            "requires-worker-protocol": "proto",
            "supports-multiplex-sandboxing": "1",
            "supports-multiplex-workers": "1",
            "supports-worker-cancellation": "1",
            "supports-workers": "1",
        },
    )
    return outs

def translate_unit(ctx, unit, core, shards = 1):
    """Translates one unit of core Ruby into a function that has the unit's name."""
    return bc2cpp(ctx, "%s_units/%s" % (ctx.label.name, unit.name), {unit.name: unit.bytecode}, core, shards, ["--init=" + unit.name])
