"""The code generator, and the methods that it lowers newer syntax to."""

REPLACES = ["mrbgems/mruby-compiler/core/codegen.c"]

LIBRARIES = ["utf8proc"]
