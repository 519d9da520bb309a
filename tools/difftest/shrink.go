package main

import (
	"cmp"
	"context"
	"maps"
	"slices"
)

type edit struct {
	target, replacement *node
	saving              int
}

// candidates lists the edits that make the program smaller, the greatest saving first.
func candidates(root *node, applied edits) []edit {
	var found []edit
	var visit func(n *node) int
	visit = func(n *node) int {
		size := 0
		for _, text := range n.texts {
			size += len(text)
		}
		var hoists []edit
		for _, child := range n.children {
			if child = applied.resolve(child); child == nil {
				continue
			}
			childSize := visit(child)
			size += childSize
			if n.kind == expressionKind && child.kind == expressionKind || n.kind == statementKind && child.kind == bodyKind {
				hoists = append(hoists, edit{n, child, -childSize})
			}
		}
		switch {
		case n.kind == statementKind:
			found = append(found, edit{n, nil, size})
		case n.kind == expressionKind && len(n.children) > 0:
			found = append(found, edit{n, expression("1"), size - 1})
		}
		for _, hoist := range hoists {
			hoist.saving += size
			found = append(found, hoist)
		}
		return size
	}
	visit(root)
	slices.SortStableFunc(found, func(a, b edit) int { return cmp.Compare(b.saving, a.saving) })
	return found
}

// shrink returns the smallest program it finds, before ctx ends, for which fails holds.
//
// fails may cost a compilation, so edits are first screened by each cheap filter in turn, and those that
// pass are tried in batches that grow while they keep the failure.
func shrink(ctx context.Context, root *node, fails func(source string) bool, filters ...func(source string) bool) string {
	applied := edits{}
	for _, promising := range filters {
		for ctx.Err() == nil {
			before := len(applied)
			applied = shrinkOnce(ctx, root, applied, fails, promising)
			if len(applied) == before {
				break
			}
		}
	}
	return render(root, applied)
}

func shrinkOnce(ctx context.Context, root *node, applied edits, fails, promising func(string) bool) edits {
	pending := candidates(root, applied)
	for batch := 4; len(pending) > 0 && ctx.Err() == nil; {
		trial, source := maps.Clone(applied), render(root, applied)
		taken, first, next := 0, 0, 0
		for ; next < len(pending) && taken < batch && ctx.Err() == nil; next++ {
			e := pending[next]
			if _, edited := trial[e.target]; edited {
				continue
			}
			trial[e.target] = e.replacement
			smaller := render(root, trial)
			if smaller == source || !promising(smaller) {
				delete(trial, e.target)
				continue
			}
			if source, taken = smaller, taken+1; taken == 1 {
				first = next
			}
		}
		switch {
		case taken == 0:
			return applied
		case fails(source):
			applied, pending, batch = trial, pending[next:], batch*2
		case taken == 1:
			pending, batch = pending[first+1:], 1
		default:
			pending, batch = pending[first:], taken/2
		}
	}
	return applied
}
