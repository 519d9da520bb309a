package compile

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/emit"
	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/opt"
	"github.com/rules-mruby/rules_mruby/bc2cpp/prove"
)

// smallProgram is the size, in values, below which one shard compiles sooner than several.
const smallProgram = 1500

// A job makes one shard. Jobs run at once, and write to nothing that they share.
type job struct {
	shard   *emit.Shard
	roots   []*ir.Body // yet to be compiled
	unused  []*ir.Body
	remarks []Remark
	dump    bytes.Buffer
}

func emitAll(ctx context.Context, in Input, files []*ir.Body, analysis *prove.Analysis) ([]*emit.Shard, error) {
	jobs := plan(in, files, analysis)
	shards := ir.Map(jobs, func(j *job) *emit.Shard { return j.shard })
	var err error
	for more := true; more && err == nil; more = recall(jobs, shards) {
		err = inParallel(len(jobs), func(i int) error { return jobs[i].run(ctx, in) })
	}
	for _, j := range jobs {
		for _, body := range j.unused {
			if body.Kind == ir.MethodBody {
				j.shard.AddDropped(body)
			}
		}
		for _, remark := range j.remarks {
			in.Explain(remark)
		}
		if j.dump.Len() > 0 {
			_, _ = j.dump.WriteTo(in.Log)
		}
	}
	return shards, err
}

// plan shares out the methods, class bodies and top levels.
func plan(in Input, files []*ir.Body, analysis *prove.Analysis) []*job {
	var roots []*ir.Body
	size := 0
	for _, file := range files {
		file.Walk(func(body *ir.Body) {
			if !analysis.Unused[body] {
				size += body.Func.Size()
			}
			if body.Kind != ir.BlockBody {
				roots = append(roots, body)
			}
		})
	}
	jobs := make([]*job, max(in.Shards, 1))
	for i := range jobs {
		jobs[i] = &job{shard: emit.NewShard(fmt.Sprintf("%s_shard%d", cmp.Or(in.Init, "main"), i), analysis.Fork(), in.LineDirectives)}
	}
	for _, root := range roots {
		hash := fnv.New32a()
		hash.Write([]byte(root.Name))
		j := jobs[hash.Sum32()>>8%uint32(len(jobs))]
		if size < smallProgram {
			j = jobs[0]
		}
		if analysis.Unused[root] {
			j.unused = append(j.unused, root)
		} else {
			j.roots = append(j.roots, root)
		}
	}
	return jobs
}

// recall has the unused bodies that some code refers to compiled after all, and reports whether there are any.
func recall(jobs []*job, shards []*emit.Shard) (found bool) {
	for _, j := range jobs {
		j.unused = slices.DeleteFunc(j.unused, func(body *ir.Body) bool {
			needed := emit.NeedsCode(shards, body)
			if needed {
				j.roots, found = append(j.roots, body), true
			}
			return needed
		})
	}
	return found
}

func (j *job) run(ctx context.Context, in Input) error {
	options := opt.Options{Disabled: in.Disable, Verify: in.Verify, Check: in.Check}
	if in.Explain != nil {
		options.Explain = func(remark Remark) { j.remarks = append(j.remarks, remark) }
	}
	options.Observe = func(pass string, f *ir.Func) {
		if f.Body.Label == in.Dump {
			fmt.Fprintf(&j.dump, "after %s: %s\n", pass, f)
		}
	}
	for ; len(j.roots) > 0; j.roots = j.roots[1:] {
		if err := ctx.Err(); err != nil {
			return err
		}
		units, err := opt.Optimise(j.roots[0], j.shard.World, options)
		if err != nil {
			return err
		}
		for _, unit := range units {
			j.shard.Add(unit)
		}
	}
	return nil
}
