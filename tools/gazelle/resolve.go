package gazelle

import (
	"cmp"
	"log"
	"path"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/config"
	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bazelbuild/bazel-gazelle/pathtools"
	"github.com/bazelbuild/bazel-gazelle/repo"
	"github.com/bazelbuild/bazel-gazelle/resolve"
	"github.com/bazelbuild/bazel-gazelle/rule"
)

const testFeature = "mruby/test"

// Imports lists every import, in the sense of source.imports, that a library satisfies.
func (*ruby) Imports(_ *config.Config, r *rule.Rule, f *rule.File) []resolve.ImportSpec {
	if r.Kind() != libraryKind {
		return nil
	}
	var names []string
	for _, src := range r.AttrStrings("srcs") {
		file := strings.TrimSuffix(path.Join(f.Pkg, strings.TrimPrefix(src, ":")), ".rb")
		names = append(names, "//"+file, "//"+path.Dir(file)+"/")
		for _, folder := range r.AttrStrings("load_path") {
			root := path.Join(f.Pkg, folder)
			if root == "." {
				root = ""
			}
			if pathtools.HasPrefix(file, root) {
				feature := pathtools.TrimPrefix(file, root)
				names = append(names, feature)
				if folder, _ := path.Split(feature); folder != "" {
					names = append(names, folder)
				}
			}
		}
	}
	slices.Sort(names)
	specs := []resolve.ImportSpec{}
	for _, name := range slices.Compact(names) {
		specs = append(specs, resolve.ImportSpec{Lang: languageName, Imp: name})
	}
	return specs
}

func (*ruby) Resolve(c *config.Config, index *resolve.RuleIndex, _ *repo.RemoteCache, r *rule.Rule, imports any, from label.Label) {
	var deps []string
	for _, name := range imports.([]string) {
		for _, dep := range providers(c, index, name, from) {
			if !dep.Equal(from) {
				deps = append(deps, dep.Rel(from.Repo, from.Pkg).String())
			}
		}
	}
	if len(deps) > 0 {
		slices.Sort(deps)
		r.SetAttr("deps", slices.Compact(deps))
	}
}

// providers returns the libraries that an import needs. A feature that none
// provides is taken to be built in, like "set".
func providers(c *config.Config, index *resolve.RuleIndex, name string, from label.Label) []label.Label {
	spec := resolve.ImportSpec{Lang: languageName, Imp: name}
	if override, ok := resolve.FindRuleWithOverride(c, spec, languageName); ok {
		return []label.Label{override}
	}
	var found []label.Label
	for _, match := range index.FindRulesByImportWithConfig(c, spec, languageName) {
		found = append(found, match.Label)
	}
	switch {
	case strings.HasSuffix(name, "/"):
	case slices.ContainsFunc(found, from.Equal):
		return nil
	case len(found) > 1:
		log.Printf("%s: %q is in both %s and %s; choose with # gazelle:resolve ruby", from, name, found[0], found[1])
		return nil
	case len(found) == 0 && name == testFeature:
		return []label.Label{label.New(cmp.Or(c.ModuleToApparentName(moduleName), moduleName), "rules/testing", "testing")}
	case len(found) == 0 && strings.HasPrefix(name, "//"):
		log.Printf("%s: no library has %s.rb", from, name)
	}
	return found
}
