// Package ritetest gives tests the bytecode of Ruby source.
package ritetest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Compile runs the mrbc that the variable MRBC names, as Bazel sets it. Without one it skips the test.
func Compile(t testing.TB, source string) []byte {
	t.Helper()
	if os.Getenv("MRBC") == "" {
		t.Skip("MRBC is not set")
	}
	mrbc, err := filepath.Abs(os.Getenv("MRBC"))
	if err != nil {
		t.Fatal(err)
	}
	command := exec.Command(mrbc, "-g", "-o", "-", "main.rb")
	command.Dir, command.Stderr = t.TempDir(), os.Stderr
	if err := os.WriteFile(filepath.Join(command.Dir, "main.rb"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	bytecode, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	return bytecode
}
