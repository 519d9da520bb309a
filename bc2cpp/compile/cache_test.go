package compile

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
)

// shapes is a program whose parts an edit picks among.
type shapes struct {
	values, operators [12]int
	overrides, absent [12]bool
}

func (s *shapes) edit(random *rand.Rand) {
	switch i := random.IntN(len(s.values)); random.IntN(4) {
	case 0:
		s.values[i] = random.IntN(6)
	case 1:
		s.operators[i] = random.IntN(3)
	case 2:
		s.overrides[i] = !s.overrides[i]
	default:
		s.absent[i] = !s.absent[i]
	}
}

func (s *shapes) String() string {
	var text strings.Builder
	for i := range s.values {
		value := []string{"1", "2.5", `"s"`, "[1, 2]", "nil", ":a"}[s.values[i]]
		fmt.Fprintf(&text, "class C%d\n  def initialize = @v = %s\n", i, value)
		if !s.absent[i] {
			fmt.Fprintf(&text, "  def m(x) = [x, @v].map { |y| y %c @v }\n", "+*-"[s.operators[i]])
		}
		fmt.Fprintf(&text, "end\nclass D%d < C%[1]d\n", i)
		if s.overrides[i] {
			text.WriteString("  def m(x) = super(@v = x)\n")
		}
		fmt.Fprintf(&text, "end\nK%d = D%[1]d.new.m(%s)\n", i, map[bool]string{true: "1", false: fmt.Sprintf("K%d[0]", i-1)}[i%4 == 0])
		fmt.Fprintf(&text, "(1..9).each { |n| C%d.new.m(n) }\n", i)
	}
	return text.String()
}

func cached(t *testing.T, in Input, cache *Cache) (files [][]byte, hits, misses int) {
	in.Cache, in.Report = cache, func(h, m int) { hits, misses = h, m }
	files = mustCompile(t, in)
	return files, hits, misses
}

func TestWarmOutputIsColdOutput(t *testing.T) {
	var program shapes
	random, cache, allHits := rand.New(rand.NewPCG(3, 4)), NewCache(64<<20), 0
	for edit := range 200 {
		program.edit(random)
		in := input(t, program.String())
		in.Verify = false
		warm, hits, _ := cached(t, in, cache)
		if allHits += hits; !slices.EqualFunc(warm, mustCompile(t, in), bytes.Equal) {
			t.Fatalf("the outputs differ after edit %d, of\n%s", edit, &program)
		}
	}
	if allHits == 0 {
		t.Error("the cache was never hit")
	}
}

func TestEditsMissLittle(t *testing.T) {
	cache := NewCache(64 << 20)
	if _, hits, _ := cached(t, input(t, manyMethods(-1)), cache); hits != 0 {
		t.Errorf("%d hits in an empty cache", hits)
	}
	for source, want := range map[string]int{"# moved\n" + manyMethods(-1): 0, manyMethods(7): 1} {
		if _, hits, misses := cached(t, input(t, source), cache); misses != want || hits < 300 {
			t.Errorf("%d hits and %d misses, want %d misses", hits, misses, want)
		}
	}
}

func TestSmallCacheIsSharedAndForgets(t *testing.T) {
	in, cache := input(t, new(shapes).String()), NewCache(4<<10)
	want := mustCompile(t, in)
	var requests sync.WaitGroup
	for range 4 {
		requests.Go(func() {
			if got, _, _ := cached(t, in, cache); !slices.EqualFunc(got, want, bytes.Equal) {
				t.Error("the outputs differ")
			}
		})
	}
	requests.Wait()
	if _, _, misses := cached(t, in, cache); misses == 0 {
		t.Error("4 KiB held every proof")
	}
}
