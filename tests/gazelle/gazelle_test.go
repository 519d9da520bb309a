// Package gazelle runs the Gazelle binary on a small Ruby project.
package gazelle

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/bazelbuild/bazel-gazelle/testtools"
)

const appBefore = `load("@rules_mruby//rules:defs.bzl", "mruby_cpp_binary", "mruby_cpp_library")

# gazelle:resolve ruby json @json//:lib

mruby_cpp_binary(
    name = "app",
    srcs = ["main.rb"],
    deps = [
        "//kept",  # keep
        "//stale",
    ],
)

mruby_cpp_binary(
    name = "deleted",
    srcs = ["deleted.rb"],
)

mruby_cpp_library(
    name = "hosted",
    srcs = ["hosted.rb"],
)
`

const appAfter = `load("@rules_mruby//rules:defs.bzl", "mruby_cpp_binary", "mruby_cpp_library", "mruby_cpp_test", "mruby_library")

# gazelle:resolve ruby json @json//:lib

mruby_cpp_binary(
    name = "app",
    srcs = ["main.rb"],
    deps = [
        ":app_lib",
        "//app/drivers:drivers_lib",
        "//kept",  # keep
        "//lib",
        "@json//:lib",
    ],
)

mruby_cpp_library(
    name = "hosted",
    srcs = ["hosted.rb"],
)

mruby_library(
    name = "app_lib",
    srcs = ["util.rb"],
    visibility = ["//visibility:public"],
)

mruby_cpp_test(
    name = "util_test",
    srcs = ["util_test.rb"],
    deps = [
        ":app_lib",
        "@rules_mruby//rules/testing",
    ],
)
`

const libAfter = `load("@rules_mruby//rules:defs.bzl", "mruby_library")

mruby_library(
    name = "lib",
    srcs = [
        "shapes.rb",
        "shapes/square.rb",
    ],
    load_path = ["."],
    visibility = ["//visibility:public"],
)
`

func TestWritesTargetsOnceAndForAll(t *testing.T) {
	if os.Getenv("GAZELLE") == "" {
		t.Skip("needs the binary: bazel test //tests/gazelle:all")
	}
	binary, err := filepath.Abs(os.Getenv("GAZELLE"))
	if err != nil {
		t.Fatal(err)
	}
	dir, cleanup := testtools.CreateFiles(t, []testtools.FileSpec{
		{Path: "MODULE.bazel", Content: `bazel_dep(name = "rules_mruby")`},
		{Path: "app/BUILD.bazel", Content: appBefore},
		{Path: "app/main.rb", Content: "require 'set'\nrequire 'json'\nrequire 'shapes/square'\nrequire_relative 'util'\nrequire_relative \"drivers/#{name}\""},
		{Path: "app/util.rb"},
		{Path: "app/hosted.rb"},
		{Path: "app/util_test.rb", Content: "require 'mruby/test'\nrequire_relative 'util'"},
		{Path: "app/drivers/null.rb"},
		{Path: "lib/shapes.rb", Content: "require 'shapes/square'"},
		{Path: "lib/shapes/square.rb", Content: "require_relative '../shapes'"},
	})
	defer cleanup()
	for range 2 {
		cmd := exec.Command(binary, "-lang=ruby", "-repo_root="+dir)
		cmd.Dir = dir
		if output, err := cmd.CombinedOutput(); err != nil || len(output) > 0 {
			t.Fatalf("%v\n%s", err, output)
		}
		testtools.CheckFiles(t, dir, []testtools.FileSpec{
			{Path: "app/BUILD.bazel", Content: appAfter},
			{Path: "lib/BUILD.bazel", Content: libAfter},
			{Path: "lib/shapes/BUILD.bazel", NotExist: true},
		})
	}
}
