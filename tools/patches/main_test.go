package main

import (
	"os"
	"strings"
	"testing"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func wantFile(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func TestEditsSurviveARoundTrip(t *testing.T) {
	t.Chdir(t.TempDir())
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(os.Mkdir("stock", 0o777))
	check(os.Mkdir("patches", 0o777))
	write(t, "stock/a.c", "one\n")
	write(t, "stock/b.c", "two\n")
	check(run("tar", "-czf", "stock.tar.gz", "stock"))
	const header = "Why.\nFiles: a.c\n\n"
	write(t, "patches/topic.patch", header)

	check(apply("stock.tar.gz", "patches", "tree"))
	write(t, "tree/a.c", "uno\n")
	write(t, "tree/b.c", "dos\n")
	if err := save("stock.tar.gz", "patches", "tree"); err == nil || !strings.Contains(err.Error(), "b.c is changed") {
		t.Errorf("saving an unlisted edit gave %v", err)
	}
	wantFile(t, "patches/topic.patch", header)
	if apply("stock.tar.gz", "patches", "tree") == nil {
		t.Error("apply accepted a folder that exists")
	}

	write(t, "tree/b.c", "two\n")
	check(save("stock.tar.gz", "patches", "tree"))
	wantFile(t, "patches/topic.patch", header+"--- a/a.c\n+++ b/a.c\n@@ -1 +1 @@\n-one\n+uno\n")
	check(apply("stock.tar.gz", "patches", "again"))
	wantFile(t, "again/a.c", "uno\n")
}
