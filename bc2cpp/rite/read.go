package rite

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

const (
	version  = "0300"
	maxDepth = 1000
	noSymbol = 0xffff
)

// corrupt unwinds the reader, which is simpler than an error from each read of a few bytes.
type corrupt string

type reader struct {
	data    []byte
	offsets map[*Irep][]int // of each instruction, for the line table
}

// Read decodes and validates a bytecode file.
func Read(data []byte) (top *Irep, err error) {
	if len(data) < 8 || string(data[:4]) != "RITE" {
		return nil, errors.New("not mruby bytecode")
	}
	if string(data[4:8]) != version {
		return nil, fmt.Errorf("bytecode version %q is not supported: compile with this project's mrbc, which writes %s", data[4:8], version)
	}
	defer func() {
		if r := recover(); r != nil {
			reason, ok := r.(corrupt)
			if !ok {
				panic(r)
			}
			top, err = nil, fmt.Errorf("corrupt bytecode: %s", reason)
		}
	}()
	file := &reader{data: data[8:]}
	check(file.number(4) == len(data), "the file is not as long as its header says")
	file.take(8)
	offsets := map[*Irep][]int{}
	for {
		name := string(file.take(4))
		section := &reader{file.take(file.number(4) - 8), offsets}
		check(top != nil || name == "IREP", "no code")
		switch name {
		case "IREP":
			check(top == nil, "two code sections")
			section.take(4)
			top = section.irep(0)
		case "DBG\x00":
			section.lines(top, section.names(2))
		case "LVAR":
			section.locals(top, section.names(4))
		case "END\x00":
			return top, nil
		}
	}
}

func check(ok bool, reason string) {
	if !ok {
		panic(corrupt(reason))
	}
}

func (r *reader) take(n int) []byte {
	check(n >= 0 && n <= len(r.data), "truncated")
	taken := r.data[:n]
	r.data = r.data[n:]
	return taken
}

func (r *reader) number(width int) int {
	n := 0
	for _, b := range r.take(width) {
		n = n<<8 | int(b)
	}
	return n
}

func (r *reader) varint() uint32 {
	n, size := binary.Uvarint(r.data)
	check(size > 0, "bad line table")
	r.take(size)
	return uint32(n)
}

func (r *reader) names(countWidth int) []string {
	var names []string
	for range r.number(countWidth) {
		names = append(names, string(r.take(r.number(2))))
	}
	return names
}

func (r *reader) irep(depth int) *Irep {
	check(depth < maxDepth, "nested too deeply")
	r.take(4)
	locals := r.number(2)
	irep := &Irep{Locals: make([]string, max(locals-1, 0)), Registers: max(r.number(2), locals)}
	children, handlers := r.number(2), r.number(2)
	index := r.code(irep, r.take(r.number(4)))
	for range handlers {
		h := Handler{r.number(1) == 1, index(r.number(4)), index(r.number(4)), index(r.number(4))}
		check(h.Begin <= h.End && h.Target < len(irep.Code), "bad handler")
		irep.Handlers = append(irep.Handlers, h)
	}
	for range r.number(2) {
		irep.Pool = append(irep.Pool, r.literal())
	}
	for range r.number(2) {
		name := ""
		if size := r.number(2); size != noSymbol {
			name = string(r.take(size + 1)[:size])
		}
		irep.Symbols = append(irep.Symbols, name)
	}
	for range children {
		irep.Children = append(irep.Children, r.irep(depth+1))
	}
	for _, in := range irep.Code {
		checkOperands(irep, in)
	}
	return irep
}

func (r *reader) literal() any {
	switch r.number(1) {
	case 0:
		size := r.number(2)
		return string(r.take(size + 1)[:size])
	case 1:
		return int64(int32(r.number(4)))
	case 3:
		return int64(binary.BigEndian.Uint64(r.take(8)))
	case 5:
		return math.Float64frombits(binary.LittleEndian.Uint64(r.take(8)))
	case 7:
		size, base := r.number(1), int8(r.number(1))
		n, ok := bigLiteral(string(r.take(size)), base)
		check(ok, "bad integer literal")
		return n
	}
	panic(corrupt("unknown kind of literal"))
}

// code decodes the instructions, and returns the mapping from a byte offset to an index.
func (r *reader) code(irep *Irep, bytes []byte) func(int) int {
	indexes := map[int]int{}
	for code := (&reader{data: bytes}); len(code.data) > 0; {
		offset := len(bytes) - len(code.data)
		in := code.instruction()
		if target, ok := in.Target(); ok {
			*target = len(bytes) - len(code.data) + int(int16(*target))
		}
		indexes[offset] = len(irep.Code)
		r.offsets[irep] = append(r.offsets[irep], offset)
		irep.Code = append(irep.Code, in)
	}
	check(len(irep.Code) > 0, "empty code")
	indexes[len(bytes)] = len(irep.Code)
	index := func(offset int) int {
		i, ok := indexes[offset]
		check(ok, "jump into an instruction")
		return i
	}
	for i := range irep.Code {
		if target, ok := irep.Code[i].Target(); ok {
			*target = index(*target)
		}
	}
	return index
}

func (r *reader) instruction() Instruction {
	op, wide := Opcode(r.number(1)), 0
	if op >= Ext1 && op <= Ext3 {
		wide, op = int(op-Ext1)+1, Opcode(r.number(1))
	}
	check(int(op) < len(operands) && (op < Ext1 || op > Ext3), "unknown opcode")
	if wide == 3 && operands[op] == "B" {
		wide = 0
	}
	var operand [3]int
	for i, kind := range operands[op] {
		switch {
		case kind == 'W':
			operand[i] = r.number(3)
		case kind == 'S' || wide>>i&1 != 0:
			operand[i] = r.number(2)
		default:
			operand[i] = r.number(1)
		}
	}
	in := Instruction{Op: op, A: operand[0], B: operand[1], C: operand[2]}
	switch {
	case op == LoadINeg:
		in.B = -in.B
	case op >= LoadIMinus1 && op <= LoadI7:
		in.B = int(op) - int(LoadI0)
	case op == LoadI16:
		in.B = int(int16(in.B))
	case op == LoadI32:
		in.B = int(int32(in.B<<16 | in.C))
	default:
		return in
	}
	return Instruction{Op: LoadI, A: in.A, B: in.B}
}

func checkOperands(irep *Irep, in Instruction) {
	text := func(i int) {
		check(i < len(irep.Pool), "no such literal")
		_, ok := irep.Pool[i].(string)
		check(ok, "a literal is not a string")
	}
	switch in.Op {
	case LoadL:
		check(in.B < len(irep.Pool), "no such literal")
	case String, Symbol:
		text(in.B)
	case Err:
		text(in.A)
	case LoadSym, GetGV, SetGV, GetSV, SetSV, GetIV, SetIV, GetCV, SetCV, GetConst, SetConst, GetMConst, SetMConst,
		SSend, SSendB, Send, SendB, KeyP, KArg, Class, Module, Def:
		check(in.B < len(irep.Symbols), "no such symbol")
	case Alias, Undef:
		check(max(in.A, in.B) < len(irep.Symbols), "no such symbol")
	case Lambda, Block, Method, Exec:
		check(in.B < len(irep.Children), "no such child")
	default:
	}
}

func (r *reader) lines(irep *Irep, files []string) {
	const packedMap = 2
	r.take(4)
	offsets, next := r.offsets[irep], 0
	line := uint32(0)
	fill := func(end int) {
		for ; next < len(offsets) && offsets[next] < end; next++ {
			irep.Code[next].Line = int(int32(line))
		}
	}
	for range r.number(2) {
		fill(r.number(4))
		file, size := r.number(2), r.number(4)
		check(file < len(files) && r.number(1) == packedMap, "bad line table")
		irep.File, line = files[file], 0
		offset := 0
		for table := (&reader{data: r.take(size)}); len(table.data) > 0; {
			offset += int(table.varint())
			fill(offset)
			line += table.varint()
		}
	}
	fill(math.MaxInt)
	for _, child := range irep.Children {
		r.lines(child, files)
	}
}

func (r *reader) locals(irep *Irep, names []string) {
	for i := range irep.Locals {
		if name := r.number(2); name != noSymbol {
			check(name < len(names), "no such local variable")
			irep.Locals[i] = names[name]
		}
	}
	for _, child := range irep.Children {
		r.locals(child, names)
	}
}
