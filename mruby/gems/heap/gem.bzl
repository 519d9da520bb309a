"""The allocator and collector, and the storage of Arrays and of variables."""

REPLACES = [
    "src/gc.c",
    "src/variable.c",
    "mrbgems/mruby-objectspace/*",
    "mrbgems/mruby-os-memsize/*",
]
