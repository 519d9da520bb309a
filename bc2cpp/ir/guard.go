package ir

// Kind is a set of values that a few instructions can test for.
type Kind uint8

// The kinds. A heap kind means that very class, not a subclass. runtime/guard.h has the same names.
const (
	AnyKind Kind = iota
	IntegerKind
	FloatKind
	SymbolKind
	NilKind
	TrueKind
	FalseKind
	StringKind
	ArrayKind
	HashKind
	RangeKind
	ProcKind
	IdentityKind // a fixnum, Symbol, nil, true or false
	HeapKind
	EnumeratorKind // only for assumptions
)

var kindNames = [...]string{
	"Any", "Integer", "Float", "Symbol", "NilClass", "TrueClass", "FalseClass", "String", "Array", "Hash", "Range", "Proc", "Identity", "Heap", "Enumerator",
}

// String is the name of the kind's class.
func (k Kind) String() string { return kindNames[k] }

// Promise says what a slot of a settled object holds. The zero Promise allows anything.
type Promise struct {
	Kind    Kind // for IntegerKind, a fixnum
	Set     bool // is not Undef
	Nilable bool // may be nil, whatever its Kind
}

// Byte is the promise as runtime/promise.h reads it.
func (p Promise) Byte() byte {
	return byte(p.Kind) | map[bool]byte{true: 32}[p.Set] | map[bool]byte{true: 64}[p.Nilable]
}

// Certain reports whether the slot always holds a value of its Kind.
func (p Promise) Certain() bool { return p.Kind != AnyKind && p.Set && !p.Nilable }

// Guard is a list of assumptions that the runtime verifies once per class, and again after a change to
// a method or constant that it names.
type Guard struct {
	Assumptions []*Assumption
	Polymorphic bool // several classes are expected to pass
	Settled     bool // the subject's slots keep the promises that the assumptions name
	Unfrozen    bool // and it is not frozen
}

// Choice is a guard for each arm of a call.
type Choice struct{ Guards []*Guard }

// Claim is the sort of an Assumption.
type Claim uint8

// The claims. The subject is the value checked, unless Kind is set. runtime/guard.h has the same names.
const (
	IsBuiltin      Claim = iota // Name resolves to the built-in method, of the class that Value names
	IsBody                      // Name resolves to Body
	IsReader                    // Name reads the ivar in slot Int
	IsWriter                    // Name writes it
	HasSlot                     // the ivar Name is in slot Int
	Instantiates                // the subject is a class of plain objects with Int slots, and they pass Guard
	NeverRedefined              // no class has a Name of the program's own
	HasConstant                 // Name, seen from Body or in Scope, is defined; it is Value (a string names a class), is of Kind, and passes Guard
	Passes                      // the subject passes Guard
	IsModule                    // the subject is a class or module; with Int 1, a class that has no immediate instances
)

var claimNames = [...]string{
	"IsBuiltin", "IsBody", "IsReader", "IsWriter", "HasSlot", "Instantiates", "NeverRedefined", "HasConstant", "Passes", "IsModule",
}

func (c Claim) String() string { return claimNames[c] }

// Access is a method's visibility, or the least that a call site can reach.
type Access uint8

// The visibilities, numbered as in mruby/vm.h.
const (
	Public Access = iota
	Protected
	Private
)

// Assumption is one thing that typed code relies on.
type Assumption struct {
	Claim   Claim
	Kind    Kind
	Access  Access
	Name    string
	Int     int64
	Promise Promise // that the class makes for the slot
	Body    *Body
	Scope   *Assumption
	Value   any
	Guard   *Guard
}

// Add makes the guard hold the assumption, and returns the guard's own copy.
func (g *Guard) Add(a Assumption) *Assumption {
	for _, old := range g.Assumptions {
		if *old == a {
			return old
		}
	}
	g.Assumptions = append(g.Assumptions, &a)
	return &a
}

// Resume is a place where the generic copy can take over.
type Resume struct {
	Block    *Block
	Index    int      // of the first value to run
	Values   []*Value // that are live there; a Point's first arguments
	Slots    []Slot   // live variables that the typed copy keeps in registers; its next arguments
	Closures []*Value // live environments and blocks that the typed copy never built
	Built    []*Value // those that it must have built, though it may have no use for them; its last arguments
}

// Slot is a variable in one particular environment.
type Slot struct {
	Env *Value
	Var *Variable
}

// PieceSize is about the most values that one C++ function of generic code holds.
const PieceSize = 500

// Unit is a body ready to be emitted.
type Unit struct {
	Body     *Body
	Main     *Func             // runs first
	Generic  *Func             // what Main's side exits and handlers continue in, or nil
	Origin   map[*Value]*Value // the generic copy's twin of each environment and block in Main
	Virtual  map[*Value]bool   // the generic copy's environments and blocks that Main never builds
	Reentry  map[Edge]*Block   // the generic copy's back edges that return to Main, and where
	Handlers map[*Block]*Resume
	Hot      bool
	Check    bool // asserts what it takes as proven
}

// Edge is an edge of the control-flow graph.
type Edge struct{ From, To *Block }
