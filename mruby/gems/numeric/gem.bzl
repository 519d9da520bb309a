"""Integer, Float, Rational, Complex, Math and Random, with CRuby's answers."""

REPLACES = [
    "mrbgems/mruby-bigint/*",
    "mrbgems/mruby-bin-mrbc/tools/mrbc/stub.c",
    "mrbgems/mruby-complex/*",
    "mrbgems/mruby-math/*",
    "mrbgems/mruby-numeric-ext/*",
    "mrbgems/mruby-random/*",
    "mrbgems/mruby-rational/*",
    "mrblib/numeric.rb",
    "src/numeric.c",
    "src/numops.c",
    "src/readfloat.c",
]
