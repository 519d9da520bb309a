package rite_test

import (
	"encoding/binary"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rules-mruby/rules_mruby/bc2cpp/lift"
	"github.com/rules-mruby/rules_mruby/bc2cpp/rite"
	"github.com/rules-mruby/rules_mruby/bc2cpp/rite/ritetest"
)

// file wraps code in an irep of two registers, with the literal "hi" and the symbol `p`.
func file(code ...byte) []byte {
	be := binary.BigEndian
	irep := be.AppendUint32([]byte{0, 0, 0, 0, 0, 1, 0, 2, 0, 0, 0, 0}, uint32(len(code)))
	irep = append(append(irep, code...), "\x00\x01\x00\x00\x02hi\x00\x00\x01\x00\x01p\x00"...)
	sections := slices.Concat(be.AppendUint32([]byte("IREP"), uint32(12+len(irep))), []byte("0300"), irep, []byte("END\x00\x00\x00\x00\x08"))
	return slices.Concat(be.AppendUint32([]byte("RITE0300"), uint32(20+len(sections))), []byte("MATZ0000"), sections)
}

var sample = file(
	byte(rite.LoadI16), 1, 0xff, 0xfe,
	byte(rite.Ext1), byte(rite.String), 1, 0, 0,
	byte(rite.JmpIf), 1, 0xff, 0xf7,
	byte(rite.Return), 1,
)

func TestRead(t *testing.T) {
	irep, err := rite.Read(sample)
	if err != nil {
		t.Fatal(err)
	}
	want := &rite.Irep{
		Locals: []string{}, Registers: 2, Pool: []any{"hi"}, Symbols: []string{"p"},
		Code: []rite.Instruction{{Op: rite.LoadI, A: 1, B: -2}, {Op: rite.String, A: 256}, {Op: rite.JmpIf, A: 1, B: 1}, {Op: rite.Return, A: 1}},
	}
	if !reflect.DeepEqual(irep, want) {
		t.Errorf("got %+v, want %+v", irep, want)
	}
}

func TestBadFiles(t *testing.T) {
	for want, data := range map[string][]byte{
		"not mruby bytecode":       []byte("puts 1\n"),
		`version "0200"`:           slices.Concat([]byte("RITE0200"), sample[8:]),
		"as long as its header":    sample[:len(sample)-1],
		"unknown opcode":           file(0xff),
		"truncated":                file(byte(rite.LoadI16), 1),
		"jump into an instruction": file(byte(rite.Jmp), 0xff, 0xff),
		"no such symbol":           file(byte(rite.LoadSym), 1, 1),
		"no such child":            file(byte(rite.Block), 1, 0),
	} {
		if _, err := rite.Read(data); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want one line with %q", err, want)
		}
	}
}

const varied = "def m(a, k: 2.5) = (a.each { |x| p x, k, :y, 2**70 } rescue 'no')"

// The lifter may refuse what the reader accepts, but neither may panic.
func TestEachByteDamaged(t *testing.T) {
	whole := ritetest.Compile(t, varied)
	refused := 0
	for at := range whole {
		for _, flipped := range []byte{1, 2, 4, 8, 16, 32, 64, 128, 255} {
			data := slices.Clone(whole)
			data[at] ^= flipped
			irep, err := rite.Read(data)
			if err == nil {
				_, err = lift.File(irep, lift.Options{})
			}
			if err != nil {
				refused++
			}
		}
	}
	if refused < 2*len(whole) {
		t.Errorf("only %d damaged files were refused", refused)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample)
	if os.Getenv("MRBC") != "" {
		f.Add(ritetest.Compile(f, varied))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		// Otherwise hardly any input of a new length would get past the header.
		if data = slices.Clone(data); len(data) >= 12 {
			binary.BigEndian.PutUint32(data[8:], uint32(len(data)))
		}
		irep, err := rite.Read(data)
		if err != nil {
			return
		}
		for _, in := range irep.Code {
			if target, ok := in.Target(); ok && (*target < 0 || *target > len(irep.Code)) {
				t.Errorf("accepted a jump to %d of %d", *target, len(irep.Code))
			}
		}
		_, _ = lift.File(irep, lift.Options{})
	})
}
