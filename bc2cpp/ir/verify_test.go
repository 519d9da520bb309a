package ir

import (
	"strings"
	"testing"
)

// diamond assigns a variable on one arm of a branch, and returns it.
func diamond() (f *Func, arm *Block) {
	f = &Func{Body: &Body{Label: "diamond"}}
	entry, arm, other, exit := f.NewBlock(nil), f.NewBlock(nil), f.NewBlock(nil), f.NewBlock(nil)
	x := &Variable{Name: "x"}
	entry.End(If, entry.Add(Truthy, nil, entry.Add(Param, nil)), arm, other)
	arm.Add(Store, nil, arm.Add(NewArray, nil)).With(x)
	arm.End(Goto, nil, exit)
	other.End(Goto, nil, exit)
	exit.End(Return, exit.Add(Load, nil).With(x))
	f.Lift(func(v *Value) (any, bool, bool) { return v.Aux, v.Op == Store, false })
	return f, arm
}

func TestLiftPlacesPhis(t *testing.T) {
	f, _ := diamond()
	const want = `func diamond
b0:
  v0 = Param #0
  v1:bool = Truthy v0
  If v1 b1 b2
b1: from [b0]
  v2 = NewArray
  Goto b3
b2: from [b0]
  Goto b3
b3: from [b1 b2]
  v6 = Phi v2 nil
  Return v6
`
	if err := Verify(f); err != nil || f.String() != want {
		t.Errorf("got %v and\n%swant\n%s", err, f, want)
	}
}

func TestVerifyRefuses(t *testing.T) {
	for want, damage := range map[string]func(f *Func, arm *Block){
		"bad control":      func(f *Func, arm *Block) { f.Blocks[3].Control = arm.Values[0] },
		"bad operand":      func(f *Func, arm *Block) { arm.Add(IntAdd, nil, arm.Values[0], f.Const(int64(1))) },
		"malformed: ":      func(f *Func, _ *Block) { f.Blocks[3].Values[0].Args = nil },
		"malformed branch": func(f *Func, _ *Block) { f.Blocks[0].Control = f.Nil() },
		"not a pred":       func(_ *Func, arm *Block) { arm.Preds = nil },
	} {
		f, arm := diamond()
		damage(f, arm)
		if err := Verify(f); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
