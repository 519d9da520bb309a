"""The optimisations that can be switched off, as `bc2cpp switches` lists them."""

SWITCHES = [
    "block_core_direct",
    "class_chains",
    "collect_direct",
    "collect_yield_hoist",
    "fuse",
    "hoist",
    "inline",
    "neq_op_eq",
    "numeric_const_proof",
    "numeric_ivar_proof",
    "numeric_jmpuw",
    "numeric_operand_proof",
    "poly_integer_tag",
    "range_collect_direct",
    "range_map_inline",
    "ranges",
    "reuse",
    "scalar_objects",
    "speculate",
    "stack_blocks",
]
