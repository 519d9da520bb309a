package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func printing(name, text string) engine { return engine{name, []string{"printf", text}} }

func TestCompareReadsRatesAndChecksOutput(t *testing.T) {
	fast := printing("fast", "fps: 80.5\nsum: 1\n")
	results, err := compare([]engine{fast, printing("slow", "fps: 8\nsum: 1\n")}, 2, "fps")
	if err != nil || results[0].speed != 80.5 || results[1].speed != 8 {
		t.Errorf("got %v, %v", results, err)
	}
	for _, wrong := range []engine{printing("other sum", "fps: 8\nsum: 2\n"), printing("no rate", "sum: 1\n"), {"failure", []string{"false"}}} {
		if _, err := compare([]engine{fast, wrong}, 1, "fps"); err == nil {
			t.Errorf("%s was accepted", wrong.name)
		}
	}
}

func TestCompareCases(t *testing.T) {
	fast := printing("fast", "a: 4\nb c: 0.5\n")
	rows, err := compareCases([]engine{fast, printing("slow", "a: 2\nb c: 0.25\n")}, 2)
	if err != nil || len(rows) != 2 || rows[1].program != "b c" || rows[1].results[1].speed != 0.25 {
		t.Errorf("got %v, %v", rows, err)
	}
	for _, wrong := range []engine{printing("too few", "a: 2\n"), printing("no rate", "a: 2\nb c\n")} {
		if _, err := compareCases([]engine{fast, wrong}, 1); err == nil {
			t.Errorf("%s was accepted", wrong.name)
		}
	}
}

func TestScaled(t *testing.T) {
	program := filepath.Join(t.TempDir(), "a.rb")
	if err := os.WriteFile(program, []byte("(ARGV[0] || 1_200).to_i.times {}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, err := scaled(program, 10, []string{"x"}); err != nil || !slices.Equal(got, []string{"12000", "x"}) {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := scaled(os.DevNull, 10, nil); err == nil {
		t.Error("a program without a size was accepted")
	}
}

func TestReport(t *testing.T) {
	var got strings.Builder
	report(&got, []string{"compiled", "mruby"}, []row{
		{"a.rb", []result{{speed: 4, peakMiB: 5}, {speed: 2, peakMiB: 6}}},
		{"b.rb", []result{{speed: 8, peakMiB: 7}, {speed: 1, peakMiB: 8}}},
		{"c.rb", []result{{speed: 1, peakMiB: 9}}},
	}, "")
	const want = `| Program | compiled | mruby | Peak MiB, in that order |
|---|---|---|---|
| a.rb | 0.250 s | 0.500 s (2.0x) | 5 / 6 |
| b.rb | 0.125 s | 1.000 s (8.0x) | 7 / 8 |
| c.rb | 1.000 s |  | 9 |
| geometric mean |  | 4.0x |  |
`
	if got.String() != want {
		t.Errorf("got\n%s\nwant\n%s", &got, want)
	}
}
