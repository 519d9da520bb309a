// Package gazelle is a Gazelle extension that writes the targets of rules_mruby.
package gazelle

import (
	"cmp"
	"log"
	"path"

	"github.com/bazelbuild/bazel-gazelle/config"
	"github.com/bazelbuild/bazel-gazelle/language"
	"github.com/bazelbuild/bazel-gazelle/rule"
)

const (
	languageName = "ruby"
	moduleName   = "rules_mruby"

	libraryKind = "mruby_library"
	binaryKind  = "mruby_cpp_binary"
	testKind    = "mruby_cpp_test"
)

type ruby struct {
	language.BaseLang
	// Files that wait for the package of their tree, which Gazelle visits after them.
	pending map[string][]string
}

// NewLanguage is the entry point that gazelle_binary looks for.
func NewLanguage() language.Language { return &ruby{pending: map[string][]string{}} }

func (*ruby) Name() string { return languageName }

func (*ruby) Kinds() map[string]rule.KindInfo {
	info := rule.KindInfo{
		NonEmptyAttrs:  map[string]bool{"srcs": true},
		MergeableAttrs: map[string]bool{"srcs": true},
		ResolveAttrs:   map[string]bool{"deps": true},
	}
	return map[string]rule.KindInfo{libraryKind: info, binaryKind: info, testKind: info}
}

func (*ruby) ApparentLoads(apparentName func(string) string) []rule.LoadInfo {
	return []rule.LoadInfo{{
		Name:    "@" + cmp.Or(apparentName(moduleName), moduleName) + "//rules:defs.bzl",
		Symbols: []string{binaryKind, testKind, libraryKind},
	}}
}

// settings hold for a folder, and are inherited by the folders under it.
type settings struct {
	off bool
	// A folder on the load path is one package with all that lies under it,
	// because its files tend to require each other in both directions.
	inTree   bool
	treeRoot string
	// The nearest folder that is a package, if inTree.
	treePackage string
}

func settingsOf(c *config.Config) settings {
	s, _ := c.Exts[languageName].(settings)
	return s
}

func (*ruby) KnownDirectives() []string { return []string{"ruby", "ruby_load_path"} }

func (*ruby) Configure(c *config.Config, rel string, file *rule.File) {
	s := settingsOf(c)
	isRoot := path.Base(rel) == "lib" && !s.inTree
	if file != nil {
		s.treePackage = rel
		for _, directive := range file.Directives {
			switch {
			case directive.Key == "ruby_load_path":
				isRoot = true
			case directive.Key == "ruby" && (directive.Value == "on" || directive.Value == "off"):
				s.off = directive.Value == "off"
			case directive.Key == "ruby":
				log.Printf("%s: gazelle:ruby takes on or off, not %q", file.Path, directive.Value)
			}
		}
	}
	if isRoot {
		s.inTree, s.treeRoot, s.treePackage = true, rel, rel
	}
	c.Exts[languageName] = s
}
