// Package rite reads the bytecode files that mrbc writes.
package rite

import "math/big"

// Irep is the bytecode of one top level, class body, method or block.
type Irep struct {
	Locals    []string // names of registers 1 onward; "" for an unnamed one
	Registers int
	Code      []Instruction
	Handlers  []Handler // an inner one follows those around it
	Pool      []any     // string, int64, float64 or *big.Int
	Symbols   []string
	Children  []*Irep
	File      string // "" without debug information
}

// Instruction is a decoded instruction. Every small integer load is a LoadI whose B is the value,
// and a jump's target is an index into Code: A for Jmp and JmpUW, otherwise B.
type Instruction struct {
	Op      Opcode
	A, B, C int
	Line    int
}

// Handler sends what is raised in Code[Begin:End] to Code[Target].
type Handler struct {
	Ensure             bool
	Begin, End, Target int
}

// Signature is the decoded operand of Enter.
type Signature struct {
	Required, Optional, Post, Keywords int
	Rest, KeywordRest, Block           bool
}

// DecodeSignature decodes the operand of Enter.
func DecodeSignature(aspec int) Signature {
	return Signature{
		Required: aspec >> 18 & 31, Optional: aspec >> 13 & 31, Rest: aspec>>12&1 != 0,
		Post: aspec >> 7 & 31, Keywords: aspec >> 2 & 31, KeywordRest: aspec&2 != 0, Block: aspec&1 != 0,
	}
}

// Positional counts the registers that positional parameters take.
func (s Signature) Positional() int {
	n := s.Required + s.Optional + s.Post
	if s.Rest {
		n++
	}
	return n
}

// BlockRegister is where Enter puts the block.
func (s Signature) BlockRegister() int {
	if s.Keywords > 0 || s.KeywordRest {
		return s.Positional() + 2
	}
	return s.Positional() + 1
}

// Packed is the argument count of a call whose arguments come in one Array, or keywords in one Hash.
const Packed = 15

// Target returns where a jump goes, and whether the instruction is one.
func (in *Instruction) Target() (*int, bool) {
	switch in.Op {
	case Jmp, JmpUW:
		return &in.A, true
	case JmpIf, JmpNot, JmpNil:
		return &in.B, true
	default:
		return nil, false
	}
}

func bigLiteral(digits string, base int8) (*big.Int, bool) {
	radix := max(int(base), -int(base))
	if radix < 2 || radix > 36 {
		return nil, false
	}
	n, ok := new(big.Int).SetString(digits, radix)
	if ok && base < 0 {
		n.Neg(n)
	}
	return n, ok
}
