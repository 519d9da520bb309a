package ir

// Op is an operation. The comments give the arguments, then what Name, Int and Aux hold.
type Op uint8

// Operations that mean what Ruby does, whatever their operands.
const (
	Invalid Op = iota
	Copy       // x; stands for x until the next Func.Tidy
	Phi        // one per predecessor
	Const      // Aux: Nil, Undef, bool, int64, float64 or Symbol
	Self
	Param      // Int
	BlockParam // nil or a Proc, which may be on a stack
	Proc       // the running proc
	StaticProc // Aux: *Body whose Once is set
	Caught     // what a handler was entered with

	NewEnv     // parent, block; Aux: *Env
	OuterEnv   // proc
	EnvUp      // env
	EnvBlock   // env
	EnvMatch   // env
	Load       // env; Aux: *Variable
	Store      // env, x; Aux: *Variable
	MakeBlock  // env, self, proc; Aux: *Body
	MakeLambda // env, self, proc; Aux: *Body
	Promote    // block; gives it a home on the heap
	ToBlock    // x

	Truthy // x
	Same   // x, y
	Not    // bool
	OrNil  // x; nil for Undef

	Send  // receiver, arguments..., block, caller; Name; Aux: *Call
	Super // self, arguments..., block, proc; Aux: *Call
	Yield // block, arguments..., its block, caller; Aux: *Call

	GetIvar     // self; Name
	SetIvar     // self, x; Name
	GetGlobal   // Name
	SetGlobal   // x; Name
	SetMatch    // x
	GetClassVar // proc; Name
	SetClassVar // proc, x; Name
	GetConst    // proc; Name
	SetConst    // proc, x; Name
	GetConstIn  // scope; Name
	SetConstIn  // scope, x; Name

	NewString     // Aux: string
	Literal       // Aux: string or *big.Int; made once and frozen
	RegexpLiteral // Aux: string; Int: flags
	ToS           // x
	Interpolate   // parts...
	Intern        // string
	NewArray      // elements...
	Literals      // Aux: []any; a new Array of them
	ArrayExtend   // array, elements...
	ArrayAppend   // array or nil, splatted
	Splat         // x; an Array that is only read, at once
	Destructure   // x; an Array
	Element       // array; Int
	PostElement   // array; Int: index among the last; Aux: Split
	RestElements  // array; Aux: Split
	NewHash       // keys and values...
	HashExtend    // hash, keys and values...
	HashOfPairs   // hash or nil, array of keys and values
	HashAppend    // hash, splatted
	NewRange      // first, last; Int: 1 if it excludes the last

	ObjectClass
	Definee        // proc
	SingletonClass // x
	OpenClass      // proc, outer, superclass; Name
	OpenModule     // proc, outer; Name
	Exec           // class, proc; Aux: *Body
	Define         // class, proc; Name; Aux: *Body
	Alias          // proc; Name: new; Aux: old
	UndefMethod    // proc; Name
	Rescues        // thrown, class
	Rethrow        // thrown; Int: 1 to let an exception go no further
	JumpError      // Aux: message

	// Inlined selects the inlined arm of a call: receiver; Aux: whatever the inliner expects of it.
	// It is false in generic code, and a guard in the typed copy.
	Inlined
	// Selects chooses an arm of a call that has one for each class: operands...; Int: the arm; Aux: the chain.
	// It is false in generic code.
	Selects
	Narrow // x; the same value, of which an arm expects more; Aux: a ClassTest, or what the inliner expects
)

// Operations of the typed copy. Those that can fail leave for the generic copy through their Exit.
const (
	Point   Op = iota + Narrow + 1 // the values that the generic copy needs there; Aux: *Resume; Int: 1 to save them for a handler
	Resumed                        // Aux: the generic copy's *Value or Slot

	CheckWorld    // [self]; Aux: *Guard
	Assume        // Aux: *Guard that must hold here
	CheckClass    // x; Aux: *Guard
	CheckKind     // x; Int: Kind
	Check         // bool
	CheckUnfrozen // object
	IsKind        // x; Int: Kind
	Choose        // x; Aux: *Choice; the index of the guard that x passes, or -1
	Confirm       // bool; in the checking mode, stops the program unless it is true
	KnownConst    // Aux: *Assumption
	UnboxInt      // x
	UnboxFloat    // x
	NumberToFloat // x; an Integer or a Float

	IntAdd
	IntSub
	IntMul
	IntDiv
	IntMod
	IntAnd
	IntOr
	IntXor
	IntShl
	IntShr
	IntBit
	IntPow
	IntAbs
	IntEq
	IntLt
	IntLe
	IntCompare
	IntMin
	IntMax
	ProductMod // x, y, z, modulus; of x * y + z
	Fit        // int; fails unless it is a fixnum
	IntToFloat
	ExactFloat // int; fails unless a Float holds it exactly

	IntegerOp // Integers of any size; Name: the operator; Aux: its result, if that is a known *big.Int
	ConstWord // Int: its bits
	UnboxWord // x
	LowWord   // an Integer; the low bits of its two's complement
	// WordOp works on the bits of Ints and Words, as unsigned numbers that wrap round. Name: the operator.
	// It gives a Word, a Bool, or an Int from 0 to Int.
	WordOp

	FloatAdd
	FloatSub
	FloatMul
	FloatDiv
	FloatEq
	FloatLt
	FloatLe
	FloatFunction // x...; Name: a function of runtime/numbers.h
	BoxFloat      // fails for a NaN
	FloatToInt

	LoadSlot  // object; Name; Int: slot; Aux: a Promise that it keeps, or nil; may give Undef
	NoteStore // object, x; Aux: the Promise that x may break
	NoteSet   // object, old value; Int: slot
	StoreSlot // object, x; Name; Int: slot
	NewObject // class; Int: slots; Aux: *Guard that it passes

	ArrayLen   // array
	ArrayAt    // array, index, [data, bound]
	ArrayPut   // array, index, x; Int: Slowly or 0
	ArrayPush  // array, x; Int: Slowly or 0
	EqualsText // String or nil; Aux: ASCII text
	RangePart  // range; Int: 0 first, 1 last, 2 whether it excludes the last

	Hold // x; Aux: *Register
	Held // Aux: *Register

	// These four give raw words, which hold until an Array is resized, shared or frozen.
	ArrayData     // array; the address of its elements
	ArrayBound    // array; how many may be read
	ArrayWritable // array; how many may be assigned
	ArrayRoom     // array; how many there is room for
	PutInPlace    // array, index, x, [data, writable]; whether it could
	PushInPlace   // array, x, [data, room]; whether it could

	Intrinsic    // arguments...; Aux: *Primitive
	Yielder      // block; Int: arguments; the function that yields to it
	YieldThrough // function, block, arguments...
	CallDirect   // self, parameters..., block; Aux: *Body

	opCount
)

// Initial is the Int of the Store that gives a captured variable its first nil.
const Initial = 2

// Register is a variable of the typed copy that is not in SSA form. It holds a value, or a part of an Array.
type Register struct{ Part Op }

// Slowly is the Int of an ArrayPut or ArrayPush that could not be done in place.
const Slowly = 1

// ClassTest is why a lifted value is narrowed. Class is a value of the body as lifted.
type ClassTest struct {
	Class  *Value
	Passed bool
}

// Split says how many elements come before and after the * of a multiple assignment.
type Split struct{ Pre, Post int }

// Effect describes what an operation may do.
type Effect uint16

// The effects. An operation with none is a function of its arguments.
const (
	Reads        Effect = 1 << iota // its result depends on memory
	Allocates                       // its result is a new object
	Fails                           // may take a side exit, which does not matter if the result is unused
	Checks                          // may take a side exit, and stays though unused
	Writes                          // cannot be run a second time
	WritesArrays                    // may also resize, share or freeze one
	Raises                          // needs its place in a backtrace
	Calls                           // may run any Ruby code
	Pinned                          // belongs where it is

	Opaque = Reads | Writes | WritesArrays | Raises | Calls
)

// Primitive is a function of the runtime that stands for a built-in method.
type Primitive struct {
	Function string
	Rep      Rep
	Effect   Effect
	Kind     Kind // of its result, if that is certain
	Signed   bool // gives an Int that may be negative; any other Int is a length
}

type opInfo struct {
	name   string
	rep    Rep
	effect Effect
}

var ops = [opCount]opInfo{
	Invalid: {"Invalid", Void, 0}, Copy: {"Copy", Tagged, 0}, Phi: {"Phi", Tagged, Pinned},
	Const: {"Const", Tagged, 0}, Self: {"Self", Tagged, Pinned}, Param: {"Param", Tagged, Pinned},
	BlockParam: {"BlockParam", Tagged, Pinned}, Proc: {"Proc", Tagged, Pinned},
	StaticProc: {"StaticProc", Tagged, 0}, Caught: {"Caught", Tagged, Pinned},

	NewEnv: {"NewEnv", Tagged, Allocates}, OuterEnv: {"OuterEnv", Tagged, 0}, EnvUp: {"EnvUp", Tagged, 0},
	EnvBlock: {"EnvBlock", Tagged, 0}, EnvMatch: {"EnvMatch", Tagged, Reads},
	Load: {"Load", Tagged, Reads}, Store: {"Store", Void, Writes},
	MakeBlock: {"MakeBlock", Tagged, Allocates}, MakeLambda: {"MakeLambda", Tagged, Allocates | Writes},
	Promote: {"Promote", Tagged, Allocates}, ToBlock: {"ToBlock", Tagged, Opaque},

	Truthy: {"Truthy", Bool, 0}, Same: {"Same", Bool, 0}, Not: {"Not", Bool, 0}, OrNil: {"OrNil", Tagged, 0},
	Send: {"Send", Tagged, Opaque}, Super: {"Super", Tagged, Opaque}, Yield: {"Yield", Tagged, Opaque},

	GetIvar: {"GetIvar", Tagged, Reads}, SetIvar: {"SetIvar", Void, Writes | Raises},
	GetGlobal: {"GetGlobal", Tagged, Reads}, SetGlobal: {"SetGlobal", Void, Writes},
	SetMatch:    {"SetMatch", Void, Opaque},
	GetClassVar: {"GetClassVar", Tagged, Reads | Writes | Raises}, SetClassVar: {"SetClassVar", Void, Writes | Raises},
	GetConst: {"GetConst", Tagged, Opaque}, SetConst: {"SetConst", Void, Opaque},
	GetConstIn: {"GetConstIn", Tagged, Opaque}, SetConstIn: {"SetConstIn", Void, Opaque},

	NewString: {"NewString", Tagged, Allocates}, Literal: {"Literal", Tagged, 0},
	RegexpLiteral: {"RegexpLiteral", Tagged, Opaque}, ToS: {"ToS", Tagged, Opaque},
	Interpolate: {"Interpolate", Tagged, Allocates | Reads | Raises}, Intern: {"Intern", Tagged, Reads | Writes | Raises},
	NewArray: {"NewArray", Tagged, Allocates}, Literals: {"Literals", Tagged, Allocates},
	ArrayExtend: {"ArrayExtend", Void, Writes | WritesArrays}, ArrayAppend: {"ArrayAppend", Tagged, Opaque},
	Splat: {"Splat", Tagged, Opaque}, Destructure: {"Destructure", Tagged, Opaque},
	Element: {"Element", Tagged, Reads}, PostElement: {"PostElement", Tagged, Reads},
	RestElements: {"RestElements", Tagged, Reads | Allocates},
	NewHash:      {"NewHash", Tagged, Opaque}, HashExtend: {"HashExtend", Void, Opaque},
	HashOfPairs: {"HashOfPairs", Tagged, Opaque}, HashAppend: {"HashAppend", Void, Opaque},
	NewRange: {"NewRange", Tagged, Opaque},

	ObjectClass: {"ObjectClass", Tagged, 0}, Definee: {"Definee", Tagged, Opaque},
	SingletonClass: {"SingletonClass", Tagged, Opaque}, OpenClass: {"OpenClass", Tagged, Opaque},
	OpenModule: {"OpenModule", Tagged, Opaque}, Exec: {"Exec", Tagged, Opaque}, Define: {"Define", Void, Opaque},
	Alias: {"Alias", Void, Opaque}, UndefMethod: {"UndefMethod", Void, Opaque}, Rescues: {"Rescues", Bool, Opaque},
	Rethrow: {"Rethrow", Void, Opaque}, JumpError: {"JumpError", Void, Opaque}, Inlined: {"Inlined", Bool, Pinned | Checks},
	Selects: {"Selects", Bool, Pinned}, Narrow: {"Narrow", Tagged, Pinned},

	Point: {"Point", Void, Pinned}, Resumed: {"Resumed", Tagged, Pinned},
	CheckWorld: {"CheckWorld", Void, Reads | Checks}, Assume: {"Assume", Void, Pinned},
	CheckClass: {"CheckClass", Void, Reads | Checks}, CheckKind: {"CheckKind", Void, Checks},
	Check: {"Check", Void, Checks}, CheckUnfrozen: {"CheckUnfrozen", Void, Reads | Checks},
	Choose: {"Choose", Int, Reads}, Confirm: {"Confirm", Void, Pinned},
	IsKind: {"IsKind", Bool, 0}, KnownConst: {"KnownConst", Tagged, Reads},
	UnboxInt: {"UnboxInt", Int, Checks}, UnboxFloat: {"UnboxFloat", Float, Checks},
	NumberToFloat: {"NumberToFloat", Float, Checks},

	IntAdd: {"IntAdd", Int, Fails}, IntSub: {"IntSub", Int, Fails}, IntMul: {"IntMul", Int, Fails},
	IntDiv: {"IntDiv", Int, Checks}, IntMod: {"IntMod", Int, Checks},
	IntAnd: {"IntAnd", Int, 0}, IntOr: {"IntOr", Int, 0}, IntXor: {"IntXor", Int, 0},
	IntShl: {"IntShl", Int, Fails}, IntShr: {"IntShr", Int, Fails}, IntBit: {"IntBit", Int, 0},
	IntPow: {"IntPow", Int, Checks}, IntAbs: {"IntAbs", Int, Fails}, IntEq: {"IntEq", Bool, 0}, IntLt: {"IntLt", Bool, 0}, IntLe: {"IntLe", Bool, 0},
	IntCompare: {"IntCompare", Int, 0}, IntMin: {"IntMin", Int, 0}, IntMax: {"IntMax", Int, 0},
	Fit: {"Fit", Int, Fails}, IntToFloat: {"IntToFloat", Float, 0}, ExactFloat: {"ExactFloat", Float, Fails},

	ProductMod: {"ProductMod", Int, Checks}, IntegerOp: {"IntegerOp", Tagged, Allocates | Raises}, ConstWord: {"ConstWord", Word, 0},
	UnboxWord: {"UnboxWord", Word, Checks}, LowWord: {"LowWord", Word, Reads}, WordOp: {"WordOp", Word, 0},

	FloatAdd: {"FloatAdd", Float, 0}, FloatSub: {"FloatSub", Float, 0}, FloatMul: {"FloatMul", Float, 0},
	FloatDiv: {"FloatDiv", Float, 0}, FloatEq: {"FloatEq", Bool, 0}, FloatLt: {"FloatLt", Bool, 0},
	FloatLe: {"FloatLe", Bool, 0}, FloatFunction: {"FloatFunction", Float, 0}, BoxFloat: {"BoxFloat", Tagged, Fails}, FloatToInt: {"FloatToInt", Int, Checks},

	LoadSlot: {"LoadSlot", Tagged, Reads}, NoteSet: {"NoteSet", Void, Writes}, StoreSlot: {"StoreSlot", Void, Writes},
	NoteStore: {"NoteStore", Void, Writes}, NewObject: {"NewObject", Tagged, Allocates},
	ArrayLen: {"ArrayLen", Int, Reads}, ArrayAt: {"ArrayAt", Tagged, Reads},
	ArrayPut:  {"ArrayPut", Void, Writes | WritesArrays | Raises},
	ArrayPush: {"ArrayPush", Void, Writes | WritesArrays | Raises}, RangePart: {"RangePart", Tagged, 0},
	Hold: {"Hold", Void, Pinned}, Held: {"Held", Tagged, Reads},
	ArrayData: {"ArrayData", Tagged, Reads}, ArrayBound: {"ArrayBound", Tagged, Reads},
	ArrayWritable: {"ArrayWritable", Tagged, Reads}, ArrayRoom: {"ArrayRoom", Tagged, Reads},
	PutInPlace: {"PutInPlace", Bool, Writes}, PushInPlace: {"PushInPlace", Bool, Writes},
	EqualsText: {"EqualsText", Bool, Reads},
	Yielder:    {"Yielder", Tagged, 0}, YieldThrough: {"YieldThrough", Tagged, Opaque},
	Intrinsic: {"Intrinsic", Tagged, 0}, CallDirect: {"CallDirect", Tagged, Opaque},
}

func (op Op) String() string { return ops[op].name }

// Effect returns what the operation may do.
func (op Op) Effect() Effect { return ops[op].effect }
