package compile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/opt"
)

// Remark says what became of one call.
type Remark = opt.Remark

// WriteRemarks prints a report, as a line for each remark or as a JSON array.
func WriteRemarks(out io.Writer, remarks []Remark, asJSON bool) error {
	remarks = slices.Compact(slices.SortedFunc(slices.Values(remarks), slowestFirst))
	if asJSON {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(append([]Remark{}, remarks...))
	}
	for _, r := range remarks {
		line := fmt.Sprintf("%s:%d: %s: %s", r.File, r.Line, r.Name, r.Outcome)
		if r.InLoop {
			line += " in a loop"
		}
		if _, err := fmt.Fprintf(out, "%s, %s\n", line, r.Reason); err != nil {
			return err
		}
	}
	return nil
}

// slowestFirst puts sites in loops before the others, and dynamic ones first within each.
func slowestFirst(a, b Remark) int {
	rank := func(r Remark) (n int) {
		if !r.InLoop {
			n += 2
		}
		if r.Outcome != "dynamic" {
			n++
		}
		return n
	}
	return cmp.Or(rank(a)-rank(b), cmp.Compare(a.File, b.File), a.Line-b.Line,
		cmp.Compare(a.Name, b.Name), cmp.Compare(a.Outcome, b.Outcome), cmp.Compare(a.Reason, b.Reason))
}
