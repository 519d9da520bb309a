"""The optimisations that can be switched off, as `bc2cpp switches` lists them."""

SWITCHES = [
    "speculate",
    "inline",
    "unbox",
    "reuse",
    "hoist",
    "ranges",
    "scalar_objects",
]
