package gazelle

import (
	"cmp"
	"log"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/language"
	"github.com/bazelbuild/bazel-gazelle/pathtools"
	"github.com/bazelbuild/bazel-gazelle/rule"
)

func (r *ruby) GenerateRules(args language.GenerateArgs) language.GenerateResult {
	s := settingsOf(args.Config)
	if s.off {
		return language.GenerateResult{}
	}
	files := slices.DeleteFunc(slices.Concat(args.RegularFiles, args.GenFiles), func(file string) bool { return path.Ext(file) != ".rb" })
	if s.inTree && s.treePackage != args.Rel {
		for _, file := range files {
			r.pending[s.treePackage] = append(r.pending[s.treePackage], path.Join(pathtools.TrimPrefix(args.Rel, s.treePackage), file))
		}
		return language.GenerateResult{}
	}
	files = append(files, r.pending[args.Rel]...)
	delete(r.pending, args.Rel)
	slices.Sort(files)
	files = slices.Compact(files)

	var existing []*rule.Rule
	if args.File != nil {
		existing = args.File.Rules
	}
	var result language.GenerateResult
	for _, t := range plan(args, files, existing) {
		generated := rule.NewRule(t.kind, t.name)
		generated.SetAttr("srcs", t.srcs)
		if t.kind == libraryKind {
			generated.SetAttr("visibility", []string{"//visibility:public"})
			if s.inTree {
				root, _ := filepath.Rel(path.Join(".", args.Rel), path.Join(".", s.treeRoot)) // both are relative
				generated.SetAttr("load_path", []string{root})
			}
		}
		result.Gen = append(result.Gen, generated)
		result.Imports = append(result.Imports, t.imports)
	}
	for _, old := range existing {
		srcs := old.AttrStrings("srcs")
		if _, ours := r.Kinds()[old.Kind()]; ours && len(srcs) > 0 && !slices.ContainsFunc(srcs, func(src string) bool { return exists(args, src) }) {
			result.Empty = append(result.Empty, rule.NewRule(old.Kind(), old.Name()))
		}
	}
	return result
}

// exists takes a label to exist, since only Bazel can tell.
func exists(args language.GenerateArgs, src string) bool {
	_, err := os.Stat(filepath.Join(args.Dir, src))
	return err == nil || slices.Contains(args.GenFiles, src) || strings.Contains(src, ":") || strings.HasPrefix(src, "//")
}

type target struct {
	kind, name    string
	srcs, imports []string
}

// plan gives each test and program a target, and the remaining files one library.
func plan(args language.GenerateArgs, files []string, existing []*rule.Rule) []*target {
	folder := path.Base(cmp.Or(args.Rel, args.Config.RepoName, "root"))
	library := &target{kind: libraryKind, name: folder + "_lib"}
	if folder == "lib" {
		library.name = folder
	}
	var programs []*target
	for _, file := range files {
		var src source
		if !slices.Contains(args.GenFiles, file) {
			text, err := os.ReadFile(filepath.Join(args.Dir, file))
			if err != nil {
				log.Print(err)
			}
			src = scan(path.Join(args.Rel, file), string(text))
		}
		program := &target{name: strings.TrimSuffix(file, ".rb"), srcs: []string{file}, imports: src.imports}
		switch base := path.Base(program.name); {
		case strings.HasSuffix(base, "_test"), strings.HasPrefix(base, "test_") && base != "test_helper":
			program.kind = testKind
		case file == "main.rb" && !slices.Contains(files, folder+".rb"):
			program.kind, program.name = binaryKind, folder
		case file == "main.rb", src.script, src.guarded:
			program.kind = binaryKind
		}
		if claimed(existing, file, program.name, library.name) {
			continue
		}
		if program.kind != "" {
			programs = append(programs, program)
		}
		if program.kind == "" || program.kind == binaryKind && src.guarded && file != "main.rb" {
			library.srcs = append(library.srcs, file)
			library.imports = append(library.imports, src.imports...)
		}
	}
	if len(library.srcs) == 0 {
		return programs
	}
	return append([]*target{library}, programs...)
}

// claimed reports whether only targets that someone wrote by hand list a file.
func claimed(existing []*rule.Rule, file string, generatedNames ...string) bool {
	byHand := false
	for _, r := range existing {
		listed := slices.Concat(r.AttrStrings("srcs"), r.AttrStrings("mrblib"), []string{r.AttrString("main")})
		if !strings.HasPrefix(r.Kind(), "mruby_") || !slices.Contains(listed, file) {
			continue
		}
		if slices.Contains(generatedNames, r.Name()) && slices.Contains([]string{libraryKind, binaryKind, testKind}, r.Kind()) {
			return false
		}
		byHand = true
	}
	return byHand
}
