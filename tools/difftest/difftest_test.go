package main

import (
	"context"
	"strings"
	"testing"
)

func TestASeedNamesOneProgram(t *testing.T) {
	seen := map[string]uint64{}
	for seed := range uint64(200) {
		source := render(generate(seed, 2), nil)
		if again := render(generate(seed, 2), nil); again != source {
			t.Fatalf("seed %d gave two programs", seed)
		}
		if earlier, repeated := seen[source]; repeated {
			t.Fatalf("seeds %d and %d gave one program", earlier, seed)
		}
		seen[source] = seed
	}
}

func TestShrinkKeepsOnlyWhatFails(t *testing.T) {
	culprit := expression("(§ << §)", expression("x"), expression("64"))
	program := body(
		statement("a = 1"),
		statement("while a§\nend", body(statement("b = 2"), statement("p(§)", expression("(§ + §)", culprit, expression("y"))))),
		statement("c = 3"),
	)
	fails := func(source string) bool { return strings.Contains(source, "<< 64") }
	got := shrink(context.Background(), program, fails, func(string) bool { return true })
	if want := "p((x << 64))\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestShrinkTriesScreenedEditsInBatches(t *testing.T) {
	statements := make([]*node, 200)
	for i := range statements {
		statements[i] = statement("p §", 100+i)
	}
	trials := 0
	needed := func(source string) bool { return strings.Contains(source, "p 177") }
	got := shrink(context.Background(), body(statements...), func(source string) bool { trials++; return needed(source) }, needed)
	if got != "p 177\n" || trials > 10 {
		t.Errorf("got %q after %d trials", got, trials)
	}
}

func TestCompare(t *testing.T) {
	want := outcome{output: "1\n# one wording\n2\n"}
	for _, c := range []struct {
		name         string
		got          outcome
		withMessages bool
		found        *difference
	}{
		{"same", want, true, nil},
		{"wording ignored", outcome{output: "1\n# another\n2\n"}, false, nil},
		{"wording", outcome{output: "1\n# another\n2\n"}, true, &difference{want: "# one wording", got: "# another"}},
		{"cut short", outcome{output: "1\n"}, false, &difference{want: "2", got: endOfOutput}},
		{"too long", outcome{output: "1\n2\n3\n"}, false, &difference{want: endOfOutput, got: "3"}},
		{"crash at exit", outcome{output: want.output, trouble: "signal"}, true, &difference{want: endOfOutput, got: endOfOutput, trouble: "signal"}},
	} {
		found := compare(want, c.got, c.withMessages)
		if (found == nil) != (c.found == nil) || found != nil && *found != *c.found {
			t.Errorf("%s: got %v, want %v", c.name, found, c.found)
		}
	}
}

func TestWithoutUnusedFollowsMentions(t *testing.T) {
	got := render(withoutUnused(body(
		support("inner", statement("def inner = 1")),
		support("outer", statement("def outer = inner")),
		support("lonely", statement("def lonely = lonely + other")),
		support("other", statement("def other = 2")),
		statement("p outer"),
	)), nil)
	if want := "def inner = 1\ndef outer = inner\np outer\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDisagreementIsReported(t *testing.T) {
	for _, c := range []struct {
		subject, report string
		fails           bool
	}{
		{"cat", "3 of 3 programs agree", false},
		{"sed s/rescue/ensure/", "seed 3: subject differs from reference", true},
	} {
		engines := []engine{interpreted("reference", false, "cat"), interpreted("subject", true, strings.Fields(c.subject)...)}
		var out strings.Builder
		err := tryAll(context.Background(), options{firstSeed: 1, count: 3, sections: 1, batchSize: 2, jobs: 2}, engines, nil, &out)
		if (err != nil) != c.fails || !strings.Contains(out.String(), c.report) {
			t.Errorf("%s: error %v, report %.200q", c.subject, err, out.String())
		}
	}
}
