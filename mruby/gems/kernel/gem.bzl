"""What scripts take for granted: IO, File, Dir, ENV, Process, Time, require, and the mruby command."""

REPLACES = [
    "mrbgems/mruby-bin-mruby/*",
    "mrbgems/mruby-dir/*",
    "mrbgems/mruby-exit/*",
    "mrbgems/mruby-io/mrblib/*",
    "mrbgems/mruby-io/src/file.c",
    "mrbgems/mruby-io/src/file_test.c",
    "mrbgems/mruby-io/src/io.c",
    "mrbgems/mruby-print/*",
    "mrbgems/mruby-sleep/*",
    "mrbgems/mruby-time/src/*",
]
