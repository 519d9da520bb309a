package standalone

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

const runtimeHeader = "runtime/runtime.h"

// A precompiled header that no build has used for this long is deleted.
const headerLifetime = 7 * 24 * time.Hour

// A compiler is the system's C++ compiler, set up for an installation.
type compiler struct {
	installation *Installation
	command      []string
	flags        []string
	substitutes  map[string]string // for libraries
}

func newCompiler(ctx context.Context, in *Installation, debug bool) (*compiler, error) {
	c := &compiler{installation: in, command: strings.Fields(os.Getenv("CXX")), flags: slices.Clone(in.CompileFlags)}
	if len(c.command) == 0 {
		c.command = []string{"c++"}
	}
	if debug {
		c.flags = append(c.flags, "-g")
	} else {
		c.substitutes = in.Lean
	}
	for _, folder := range in.Includes {
		c.flags = append(c.flags, "-I"+in.path(folder))
	}
	header, err := c.precompiledHeader(ctx)
	if err != nil {
		return nil, err
	}
	c.flags = append(c.flags, "-include", header)
	return c, nil
}

func (c *compiler) run(ctx context.Context, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, c.command[0], slices.Concat(c.command[1:], args)...)
	// Stop the driver's children too, and let it delete its temporary files.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	output, err := cmd.CombinedOutput()
	if errors.As(err, new(*exec.ExitError)) {
		return nil, fmt.Errorf("%s failed (%w):\n%s", c.command[0], err, bytes.TrimSpace(output))
	} else if err != nil {
		return nil, fmt.Errorf("cannot run the C++ compiler; install one, or name it in CXX: %w", err)
	}
	return output, nil
}

func (c *compiler) compile(ctx context.Context, source, object string) error {
	_, err := c.run(ctx, slices.Concat(c.flags, []string{"-pipe", "-c", source, "-o", object})...)
	return err
}

func (c *compiler) link(ctx context.Context, objects []string, set GemSet, program string) error {
	args := slices.Concat([]string{"-o", program}, objects, []string{"-Wl,--start-group"})
	for _, library := range set.Libraries {
		args = append(args, c.installation.path(cmp.Or(c.substitutes[library], library)))
	}
	_, err := c.run(ctx, slices.Concat(args, []string{"-Wl,--end-group"}, c.installation.LinkFlags)...)
	return err
}

// headerKey covers all that a precompiled header depends on.
func (c *compiler) headerKey(ctx context.Context) (string, error) {
	version, err := c.run(ctx, "--version")
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %q", c.command, c.flags, version)
	for _, header := range c.installation.Headers {
		text, err := os.ReadFile(c.installation.path(header))
		if err != nil {
			return "", err
		}
		info, err := os.Stat(c.installation.path(header))
		if err != nil {
			return "", err
		}
		// Clang refuses a precompiled header once a file in it has another time.
		fmt.Fprintf(hash, "%d %s", info.ModTime().Unix(), text)
	}
	return fmt.Sprintf("%.12x", hash.Sum(nil)), nil
}

// precompiledHeader returns a header that includes the runtime's, with its
// precompiled form beside it. It lives in the user's cache, because it fits one
// compiler only and the installation may be read-only.
func (c *compiler) precompiledHeader(ctx context.Context) (string, error) {
	key, err := c.headerKey(ctx)
	if err != nil {
		return "", err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("cannot find a cache folder: %w", err)
	}
	cache = filepath.Join(cache, "rules_mruby", "headers")
	dir := filepath.Join(cache, key)
	header := filepath.Join(dir, "prelude.h")
	if os.Chtimes(dir, time.Time{}, time.Now()) == nil {
		return header, nil
	}

	if err := os.MkdirAll(cache, 0o777); err != nil {
		return "", fmt.Errorf("cannot make a cache folder; set XDG_CACHE_HOME: %w", pathError(err))
	}
	removeUnused(cache)
	staging, err := os.MkdirTemp(cache, "staging")
	if err != nil {
		return "", pathError(err)
	}
	defer os.RemoveAll(staging)
	staged := filepath.Join(staging, filepath.Base(header))
	if err := os.WriteFile(staged, fmt.Appendf(nil, "#include %q\n", runtimeHeader), 0o666); err != nil {
		return "", pathError(err)
	}
	// Clang records the path of what it precompiles, so that must not be the file that is about to move.
	if _, err := c.run(ctx, slices.Concat(c.flags, []string{"-x", "c++-header", c.installation.path(runtimeHeader), "-o", staged + ".gch"})...); err != nil {
		return "", err
	}
	// Another build may have finished first.
	if err := os.Rename(staging, dir); err != nil && !errors.Is(err, os.ErrExist) {
		return "", err
	}
	return header, nil
}

func removeUnused(cache string) {
	entries, _ := os.ReadDir(cache)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > headerLifetime {
			os.RemoveAll(filepath.Join(cache, entry.Name()))
		}
	}
}
