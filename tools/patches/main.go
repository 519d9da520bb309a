// Command patches lets a contributor edit mruby as a tree instead of as patches.
//
//	bazel run //tools/patches -- apply DIR   writes mruby, with all patches, to a new folder
//	bazel run //tools/patches -- save DIR    regenerates the patches from that folder
//
// A patch starts with prose and a line "Files: a.c b.h"; the diff below is
// generated. Each changed file belongs to one patch.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	diffStart = regexp.MustCompile(`(?m)^--- a/`)
	filesLine = regexp.MustCompile(`(?m)^Files: (.*)$`)
)

func main() {
	log.SetFlags(0)
	commands := map[string]func(archive, patches, tree string) error{"apply": apply, "save": save}
	if len(os.Args) != 4 || commands[os.Args[2]] == nil {
		log.Fatal("usage: bazel run //tools/patches -- apply|save DIR")
	}
	tree := os.Args[3]
	if !filepath.IsAbs(tree) {
		tree = filepath.Join(os.Getenv("BUILD_WORKING_DIRECTORY"), tree)
	}
	if err := commands[os.Args[2]](os.Args[1], filepath.Join(os.Getenv("BUILD_WORKSPACE_DIRECTORY"), "mruby", "patches"), tree); err != nil {
		log.Fatal(err)
	}
}

type patch struct {
	path   string
	header []byte
	files  []string
	empty  bool
}

func readPatches(dir string) ([]patch, error) {
	names, err := fs.Glob(os.DirFS(dir), "*.patch")
	if err != nil {
		return nil, err
	}
	var patches []patch
	for _, name := range names {
		p := patch{path: filepath.Join(dir, name), empty: true}
		if p.header, err = os.ReadFile(p.path); err != nil {
			return nil, err
		}
		if at := diffStart.FindIndex(p.header); at != nil {
			p.header, p.empty = p.header[:at[0]], false
		}
		for _, line := range filesLine.FindAllSubmatch(p.header, -1) {
			p.files = append(p.files, strings.Fields(string(line[1]))...)
		}
		if len(p.files) == 0 {
			return nil, fmt.Errorf("%s: no \"Files:\" line", p.path)
		}
		patches = append(patches, p)
	}
	return patches, nil
}

func run(name string, args ...string) error {
	if output, err := exec.Command(name, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s %s: %w\n%s", name, strings.Join(args, " "), err, output)
	}
	return nil
}

func unpack(archive, dir string) error {
	return run("tar", "-xzf", archive, "--strip-components=1", "--no-same-owner", "-C", dir)
}

func apply(archive, patchDir, tree string) (err error) {
	patches, err := readPatches(patchDir)
	if err != nil {
		return err
	}
	// An existing folder may hold edits that have not been saved.
	if err := os.Mkdir(tree, 0o777); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			os.RemoveAll(tree)
		}
	}()
	if err := unpack(archive, tree); err != nil {
		return err
	}
	for _, p := range patches {
		if p.empty {
			continue
		}
		path, err := filepath.Abs(p.path)
		if err != nil {
			return err
		}
		if err := run("patch", "--batch", "--forward", "--no-backup-if-mismatch", "-p1", "-d", tree, "-i", path); err != nil {
			return err
		}
	}
	return nil
}

func save(archive, patchDir, tree string) error {
	patches, err := readPatches(patchDir)
	if err != nil {
		return err
	}
	stock, err := os.MkdirTemp("", "mruby")
	if err != nil {
		return err
	}
	defer os.RemoveAll(stock)
	if err := unpack(archive, stock); err != nil {
		return err
	}
	if err := checkCoverage(patches, stock, tree); err != nil {
		return err
	}
	texts := make([][]byte, len(patches))
	for i, p := range patches {
		texts[i] = append(bytes.TrimRight(p.header, "\n"), "\n\n"...)
		for _, file := range p.files {
			cmd := exec.Command("diff", "-u", "--label", "a/"+file, "--label", "b/"+file, filepath.Join(stock, file), filepath.Join(tree, file))
			diff, err := cmd.Output()
			if err != nil && cmd.ProcessState.ExitCode() != 1 {
				return fmt.Errorf("%s: cannot compare %s with mruby's own: %w", p.path, file, err)
			}
			texts[i] = append(texts[i], diff...)
		}
	}
	for i, p := range patches {
		if err := os.WriteFile(p.path, texts[i], 0o666); err != nil {
			return err
		}
	}
	return nil
}

// checkCoverage fails if an edit would be lost, or saved twice.
func checkCoverage(patches []patch, stock, tree string) error {
	owners := map[string]string{}
	for _, p := range patches {
		for _, file := range p.files {
			if owner, taken := owners[file]; taken {
				return fmt.Errorf("%s is listed by both %s and %s", file, owner, p.path)
			}
			owners[file] = p.path
		}
	}
	var problems []error
	err := fs.WalkDir(os.DirFS(tree), ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || owners[file] != "" {
			return err
		}
		edited, err := os.ReadFile(filepath.Join(tree, file))
		if err != nil {
			return err
		}
		if original, err := os.ReadFile(filepath.Join(stock, file)); err != nil {
			problems = append(problems, fmt.Errorf("%s is new; new code belongs in a gem", file))
		} else if !bytes.Equal(original, edited) {
			problems = append(problems, fmt.Errorf("%s is changed, but on no patch's \"Files:\" line", file))
		}
		return nil
	})
	return errors.Join(append(problems, err)...)
}
