"""String, Symbol, Encoding, pack and format with CRuby's behaviour, behind mruby's mrb_str_* API."""

REPLACES = [
    "mrbgems/mruby-pack/*",
    "mrbgems/mruby-sprintf/*",
    "mrbgems/mruby-string-ext/*",
    "mrbgems/mruby-symbol-ext/*",
    "mrblib/string.rb",
    "src/fmt_fp.c",
    "src/string.c",
]

LIBRARIES = ["utf8proc"]
