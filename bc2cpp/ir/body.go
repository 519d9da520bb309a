package ir

import "github.com/rules-mruby/rules_mruby/bc2cpp/rite"

// BodyKind says what piece of Ruby a Body is.
type BodyKind uint8

// The kinds of body.
const (
	TopBody BodyKind = iota
	ClassBody
	MethodBody
	BlockBody
)

// Body is what is known of one irep from its own file.
type Body struct {
	Kind     BodyKind
	Name     string // unique in the program, a C++ identifier, and unchanged by edits elsewhere
	Label    string // as backtraces show it
	File     string // "" in core Ruby
	Line     int
	Parent   *Body
	Children []*Body
	Locals   []string

	Signature        rite.Signature
	Aspec            int
	HasSignature     bool
	Keywords         []string
	RequiredKeywords uint32

	Env *Env // of the variables that blocks capture, or nil

	Core      bool
	Once      bool // its definition runs at most once, so its proc has a static home
	Scoped    bool // its frame shows self, proc and environment to C code
	Reflects  bool // is scoped for more than `$~`
	Breaks    bool // holds a `break` that leaves it
	Returns   bool // it, or a block in it, holds a `return` that leaves a block
	UsesBlock bool
	NeedsProc bool
	HasEnsure bool

	Func *Func // as lifted, and never changed
}

// Root is the method, class body or top level that a block is in.
func (b *Body) Root() *Body {
	for b.Kind == BlockBody {
		b = b.Parent
	}
	return b
}

// Within reports whether the body is outer or is nested in it.
func (b *Body) Within(outer *Body) bool {
	for b != nil && b != outer {
		b = b.Parent
	}
	return b != nil
}

// Params counts the values that a call binds: the positional ones, each keyword, then the ** Hash.
func (b *Body) Params() int {
	n := b.Signature.Positional() + len(b.Keywords)
	if b.Signature.KeywordRest {
		n++
	}
	return n
}

// Simple reports whether all parameters are required and positional.
func (b *Body) Simple() bool { return b.Params() == b.Signature.Required }

// Direct reports whether the method can be called without its proc at hand.
func (b *Body) Direct() bool { return b.Kind == MethodBody && (b.Once || !b.NeedsProc) }

// CatchesReturn reports whether a `return` in one of its blocks may aim at it.
func (b *Body) CatchesReturn() bool {
	for _, child := range b.Children {
		if child.Kind == BlockBody && child.Returns {
			return true
		}
	}
	return false
}

// Walk visits the body and all within it, parents first.
func (b *Body) Walk(visit func(*Body)) {
	visit(b)
	for _, child := range b.Children {
		child.Walk(visit)
	}
}

// Env is the layout of a record of variables.
type Env struct {
	Body *Body
	Vars []*Variable
	Size int  // in words, which may be more than len(Vars)
	Head bool // starts with the method's block and `$~`
	Full bool // holds every local where `binding` expects it
}

// Variable is one word of an Env.
type Variable struct {
	Env     *Env
	Index   int
	Name    string
	Users   []*Body // the blocks that read or assign it
	Writers []*Body // those that assign it
}

// Pos is a place in the Ruby source.
type Pos struct {
	Body      *Body
	Line      int
	InlinedIn *Pos
	Implicit  bool // of a bare name that could be a variable, or the `===` of a `when`
}

// Call is the Aux of Send, Super and Yield.
type Call struct {
	Private     bool     // has no explicit receiver
	Splat       bool     // the positional arguments are one Array
	Keywords    []string // names of the last arguments
	KeywordHash bool     // the last argument is a Hash of keywords
	Breaks      bool     // the block is a literal that may `break`
	Retained    bool     // asks a constant for something that a local variable then holds
	Explicit    bool     // a Yield written as `block.call`
}

// Plain reports whether the arguments are positional and spelled out.
func (c *Call) Plain() bool { return !c.Splat && !c.KeywordHash && len(c.Keywords) == 0 }

// The types of a constant's Aux, beside bool, int64 and float64. Literal tables also hold string and *big.Int.
type (
	// Nil is Ruby's nil.
	Nil struct{}
	// Undef marks an argument that was not given, or an unset slot.
	Undef struct{}
	// Symbol is a Ruby Symbol.
	Symbol string
)

// Fixnums are the Integers that fit a tagged word.
const (
	MinFixnum = -1 << 62
	MaxFixnum = 1<<62 - 1
)
