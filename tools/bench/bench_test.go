package main

import (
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

func TestReport(t *testing.T) {
	var got strings.Builder
	report(&got, []string{"compiled", "mruby"}, []row{
		{"a.rb", []result{{speed: 4, peakMiB: 5}, {speed: 2, peakMiB: 6}}},
		{"b.rb", []result{{speed: 8, peakMiB: 7}, {speed: 1, peakMiB: 8}}},
	}, "")
	const want = `| Program | compiled | mruby | Peak MiB, in that order |
|---|---|---|---|
| a.rb | 0.250 s | 0.500 s (2.0x) | 5 / 6 |
| b.rb | 0.125 s | 1.000 s (8.0x) | 7 / 8 |
| geometric mean |  | 4.0x |  |
`
	if got.String() != want {
		t.Errorf("got\n%s\nwant\n%s", &got, want)
	}
}
