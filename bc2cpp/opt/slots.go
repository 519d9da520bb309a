package opt

import (
	"cmp"
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/world"
)

// slot is where objects keep an instance variable, and what their classes promise of it.
type slot struct {
	name    string
	index   int
	promise ir.Promise
}

// commonSlot finds the slot on which all the classes agree.
func (fn *function) commonSlot(classes []*world.Class, ivar string) (slot, bool) {
	slots := slices.Compact(ir.Map(classes, func(class *world.Class) slot {
		found := slot{name: ivar, index: class.Slot(ivar)}
		if promises := fn.Promises(class); found.index >= 0 && found.index < len(promises) {
			found.promise = promises[found.index]
		}
		return found
	}))
	if len(slots) != 1 || slots[0].index < 0 {
		return slot{}, false
	}
	return slots[0], true
}

func (fn *function) classesWithSlots(object *ir.Value) []*world.Class {
	return slices.DeleteFunc(fn.Classes(fn.TypeOf(object)), func(class *world.Class) bool { return class.Kind != ir.AnyKind })
}

// worthSettling reports whether a function is to check that self is settled, and then trust its promises.
func (fn *function) worthSettling() bool {
	if fn.self == nil || fn.Builds(fn.Body) {
		return false
	}
	classes, gains := fn.classesWithSlots(fn.self), 0
	fn.f.Each(func(v *ir.Value) {
		if (v.Op == ir.GetIvar || v.Op == ir.SetIvar) && v.Args[0] == fn.self {
			if found, _ := fn.commonSlot(classes, v.Name); found.promise.Kind != ir.AnyKind || found.promise.Set && v.Op == ir.SetIvar {
				gains++
			}
		}
	})
	return gains > 0
}

// ivar rewrites a GetIvar or SetIvar, or returns nil.
func (s *specialiser) ivar(v *ir.Value) *ir.Value {
	classes := s.classesWithSlots(v.Args[0])
	found, ok := s.commonSlot(classes, v.Name)
	if !ok {
		return nil
	}
	object, guard := s.checkClass(v.Args[0], classes)
	guard.Add(ir.Assumption{Claim: ir.HasSlot, Name: v.Name, Int: int64(found.index), Promise: found.promise})
	return s.access(object, guard, found, v.Args[1:])
}

// access reads a slot, or assigns it the one value given.
func (s *specialiser) access(object *ir.Value, guard *ir.Guard, at slot, assigned []*ir.Value) *ir.Value {
	old := s.add(ir.LoadSlot, object).Named(at.name).At(at.index)
	trusted := s.settling && s.standing && object == s.self && slices.ContainsFunc(s.world.Assumptions, func(a *ir.Assumption) bool {
		return a.Claim == ir.Passes && a.Guard == guard
	})
	if trusted && at.promise != (ir.Promise{}) {
		old.Aux, s.world.Settled = at.promise, true
	}
	if len(assigned) == 0 {
		if old.Hint = s.v.Hint; !mayBeUndef(old, 0) {
			return old
		}
		return s.add(ir.OrNil, old)
	}
	if trusted {
		s.world.Settled, s.world.Unfrozen = true, true
	} else {
		s.add(ir.CheckUnfrozen, object)
	}
	stored, kept := s.conform(assigned[0], at.promise)
	if !kept {
		s.add(ir.NoteStore, object, stored).With(at.promise)
	}
	s.add(ir.NoteSet, object, old).At(at.index)
	s.add(ir.StoreSlot, object, stored).Named(at.name).At(at.index)
	return stored
}

var keepsPromise = &ir.Primitive{Function: "keeps_promise", Rep: ir.Bool}

// conform returns what to store, and whether that keeps the promise. In a function that trusts self it must,
// since the object stored into may be self.
func (s *specialiser) conform(x *ir.Value, promise ir.Promise) (*ir.Value, bool) {
	switch {
	case promise.Kind == ir.IntegerKind && (x.Rep == ir.Int || s.settling):
		return s.fit(s.int(x)), true
	case promise.Kind == ir.AnyKind:
		return s.fit(x), true
	case hasKind(x, promise.Kind) || promise.Nilable && x.Is(ir.Nil{}):
	case !s.settling:
		return x, false
	case promise.Nilable:
		s.add(ir.Check, s.primitive(keepsPromise, s.f.Const(int64(promise.Byte())), x))
	default:
		s.checkKind(x, promise.Kind)
	}
	return x, true
}

// fit guards that an Int which is about to be stored is a fixnum, so that it needs no allocation or barrier.
func (s *specialiser) fit(x *ir.Value) *ir.Value {
	if x.Rep != ir.Int || x.Op == ir.UnboxInt || x.Op == ir.Fit {
		return x
	}
	s.fitted[x] = s.add(ir.Fit, x)
	return s.fitted[x]
}

// latest is a value in the form of which most is known.
func (s *specialiser) latest(x *ir.Value) *ir.Value {
	return cmp.Or(s.fitted[x.Resolve()], x.Resolve())
}

// promiseOf returns what is known of a value because of where it was read.
func promiseOf(v *ir.Value) ir.Promise {
	if promise, ok := v.Aux.(ir.Promise); ok && v.Op == ir.LoadSlot {
		return promise
	} else if v.Op == ir.KnownConst {
		return ir.Promise{Kind: v.Aux.(*ir.Assumption).Kind, Set: true}
	}
	return ir.Promise{}
}

func holdsFixnum(v *ir.Value) bool {
	return promiseOf(v).Kind == ir.IntegerKind && promiseOf(v).Certain()
}
