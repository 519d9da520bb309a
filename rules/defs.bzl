"""Rules that compile Ruby to native code."""

load("//rules/private:gem.bzl", _mruby_gem = "mruby_gem", _mruby_gem_set = "mruby_gem_set")
load("//rules/private:library.bzl", _mruby_library = "mruby_library")
load(
    "//rules/private:program.bzl",
    _mruby_cpp_binary = "mruby_cpp_binary",
    _mruby_cpp_library = "mruby_cpp_library",
    _mruby_cpp_test = "mruby_cpp_test",
)

mruby_cpp_binary = _mruby_cpp_binary
mruby_cpp_library = _mruby_cpp_library
mruby_cpp_test = _mruby_cpp_test
mruby_gem = _mruby_gem
mruby_gem_set = _mruby_gem_set
mruby_library = _mruby_library
