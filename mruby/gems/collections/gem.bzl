"""Array's methods, Hash, Range, Struct, Data, Set, Comparable, Enumerable and Enumerator."""

REPLACES = [
    "mrbgems/mruby-array-ext/*",
    "mrbgems/mruby-compar-ext/*",
    "mrbgems/mruby-data/*",
    "mrbgems/mruby-enum-chain/*",
    "mrbgems/mruby-enum-ext/*",
    "mrbgems/mruby-enum-lazy/*",
    "mrbgems/mruby-enumerator/*",
    "mrbgems/mruby-hash-ext/*",
    "mrbgems/mruby-range-ext/*",
    "mrbgems/mruby-set/*",
    "mrbgems/mruby-struct/*",
    "mrblib/array.rb",
    "mrblib/compar.rb",
    "mrblib/enum.rb",
    "mrblib/hash.rb",
    "mrblib/range.rb",
    "src/array.c",
    "src/enum.c",
    "src/hash.c",
    "src/range.c",
]
