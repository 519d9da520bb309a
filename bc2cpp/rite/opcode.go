package rite

// Opcode is an instruction of RITE 0300.
type Opcode uint8

// The opcodes, in the order that numbers them.
const (
	Nop Opcode = iota
	Move
	LoadL
	LoadI
	LoadINeg
	LoadIMinus1
	LoadI0
	LoadI1
	LoadI2
	LoadI3
	LoadI4
	LoadI5
	LoadI6
	LoadI7
	LoadI16
	LoadI32
	LoadSym
	LoadNil
	LoadSelf
	LoadT
	LoadF
	GetGV
	SetGV
	GetSV
	SetSV
	GetIV
	SetIV
	GetCV
	SetCV
	GetConst
	SetConst
	GetMConst
	SetMConst
	GetUpvar
	SetUpvar
	GetIdx
	SetIdx
	Jmp
	JmpIf
	JmpNot
	JmpNil
	JmpUW
	Except
	Rescue
	RaiseIf
	SSend
	SSendB
	Send
	SendB
	Call
	Super
	ArgAry
	Enter
	KeyP
	KeyEnd
	KArg
	Return
	ReturnBlk
	Break
	BlkPush
	Add
	AddI
	Sub
	SubI
	Mul
	Div
	Eq
	Lt
	Le
	Gt
	Ge
	Array
	Array2
	AryCat
	AryPush
	ArySplat
	ARef
	ASet
	APost
	Intern
	Symbol
	String
	StrCat
	Hash
	HashAdd
	HashCat
	Lambda
	Block
	Method
	RangeInc
	RangeExc
	OClass
	Class
	Module
	Exec
	Def
	Alias
	Undef
	SClass
	TClass
	Debug
	Err
	Ext1
	Ext2
	Ext3
	Stop
)

// operands gives each opcode's operand widths: B is one byte, S two and W three.
var operands = [...]string{
	Nop: "", Move: "BB", LoadL: "BB", LoadI: "BB", LoadINeg: "BB", LoadIMinus1: "B", LoadI0: "B",
	LoadI1: "B", LoadI2: "B", LoadI3: "B", LoadI4: "B", LoadI5: "B", LoadI6: "B", LoadI7: "B",
	LoadI16: "BS", LoadI32: "BSS", LoadSym: "BB", LoadNil: "B", LoadSelf: "B", LoadT: "B", LoadF: "B",
	GetGV: "BB", SetGV: "BB", GetSV: "BB", SetSV: "BB", GetIV: "BB", SetIV: "BB", GetCV: "BB", SetCV: "BB",
	GetConst: "BB", SetConst: "BB", GetMConst: "BB", SetMConst: "BB", GetUpvar: "BBB", SetUpvar: "BBB",
	GetIdx: "B", SetIdx: "B", Jmp: "S", JmpIf: "BS", JmpNot: "BS", JmpNil: "BS", JmpUW: "S", Except: "B",
	Rescue: "BB", RaiseIf: "B", SSend: "BBB", SSendB: "BBB", Send: "BBB", SendB: "BBB", Call: "",
	Super: "BB", ArgAry: "BS", Enter: "W", KeyP: "BB", KeyEnd: "", KArg: "BB", Return: "B", ReturnBlk: "B",
	Break: "B", BlkPush: "BS", Add: "B", AddI: "BB", Sub: "B", SubI: "BB", Mul: "B", Div: "B", Eq: "B",
	Lt: "B", Le: "B", Gt: "B", Ge: "B", Array: "BB", Array2: "BBB", AryCat: "B", AryPush: "BB",
	ArySplat: "B", ARef: "BBB", ASet: "BBB", APost: "BBB", Intern: "B", Symbol: "BB", String: "BB",
	StrCat: "B", Hash: "BB", HashAdd: "BB", HashCat: "B", Lambda: "BB", Block: "BB", Method: "BB",
	RangeInc: "B", RangeExc: "B", OClass: "B", Class: "BB", Module: "BB", Exec: "BB", Def: "BB",
	Alias: "BB", Undef: "B", SClass: "B", TClass: "B", Debug: "BBB", Err: "B", Ext1: "", Ext2: "",
	Ext3: "", Stop: "",
}
