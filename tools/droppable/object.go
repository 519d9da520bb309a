package main

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"strings"
)

const relocationSize = 24

var order = binary.LittleEndian

// An object is a relocatable ELF file, to which symbols can be added.
type object struct {
	name     string // the same in every configuration
	data     []byte
	file     *elf.File    // nil if it is in another format, such as a compiler's own for link-time optimisation
	symbols  []elf.Symbol // by index
	sections []*section
	added    []elf.Symbol
}

type section struct {
	owner       *object
	index       elf.SectionIndex
	relocations []relocation
	function    *elf.Symbol // the one that it starts with
}

type relocation struct {
	elf.Rela64
	at uint64 // in the file
}

func readObject(path string) (*object, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	o := &object{name: path[strings.LastIndex(path, "_objs/")+1:], data: data}
	file, err := elf.NewFile(bytes.NewReader(data))
	if err != nil || file.Class != elf.ELFCLASS64 || file.ByteOrder != order || len(file.Sections) >= int(elf.SHN_LORESERVE) {
		return o, nil
	}
	symbols, err := file.Symbols()
	if err != nil && err != elf.ErrNoSymbols {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	o.file, o.symbols = file, append([]elf.Symbol{{}}, symbols...)
	for i := range file.Sections {
		o.sections = append(o.sections, &section{owner: o, index: elf.SectionIndex(i)})
	}
	for i, symbol := range o.symbols {
		if s := o.sectionOf(symbol); s != nil && s.function == nil && elf.ST_TYPE(symbol.Info) == elf.STT_FUNC && symbol.Value == 0 {
			s.function = &o.symbols[i]
		}
	}
	for _, table := range file.Sections {
		if table.Type != elf.SHT_RELA {
			continue
		}
		// Unwind tables and debug information keep nothing alive.
		if target := file.Sections[table.Info]; target.Flags&elf.SHF_ALLOC == 0 || target.Name == ".eh_frame" {
			continue
		}
		s := o.sections[table.Info]
		for at := table.Offset; at < table.Offset+table.Size; at += relocationSize {
			entry := elf.Rela64{Off: order.Uint64(data[at:]), Info: order.Uint64(data[at+8:]), Addend: int64(order.Uint64(data[at+16:]))}
			s.relocations = append(s.relocations, relocation{entry, at})
		}
	}
	return o, nil
}

// sectionOf returns nil for a symbol that is not in a section of the object.
func (o *object) sectionOf(symbol elf.Symbol) *section {
	if symbol.Section == elf.SHN_UNDEF || symbol.Section >= elf.SHN_LORESERVE {
		return nil
	}
	return o.sections[symbol.Section]
}

// takesAddress reports whether the relocation yields the first address of its symbol, and is not a call.
func (s *section) takesAddress(r relocation) bool {
	o, kind := s.owner, elf.R_TYPE64(r.Info)
	if o.symbols[elf.R_SYM64(r.Info)].Value != 0 {
		return false
	}
	switch o.file.Machine {
	case elf.EM_X86_64:
		switch elf.R_X86_64(kind) {
		case elf.R_X86_64_64, elf.R_X86_64_32, elf.R_X86_64_32S:
			return r.Addend == 0
		case elf.R_X86_64_PC32, elf.R_X86_64_GOTPCREL, elf.R_X86_64_GOTPCRELX, elf.R_X86_64_REX_GOTPCRELX:
			// A call or jump has its opcode just before the operand; these have a ModRM byte there, after lea, mov or movq.
			code := o.data[o.file.Sections[s.index].Offset+r.Off-2:]
			return r.Addend == -4 && r.Off >= 2 && slices.Contains([]byte{0x8d, 0x8b, 0x7e}, code[0]) && code[1]&0xc7 == 5
		}
	case elf.EM_AARCH64:
		return r.Addend == 0 && slices.Contains([]elf.R_AARCH64{
			elf.R_AARCH64_ABS64, elf.R_AARCH64_ADR_PREL_PG_HI21, elf.R_AARCH64_ADD_ABS_LO12_NC,
			elf.R_AARCH64_ADR_GOT_PAGE, elf.R_AARCH64_LD64_GOT_LO12_NC, elf.R_AARCH64_LD64_GOTPAGE_LO15,
		}, elf.R_AARCH64(kind))
	}
	return false
}

// weakSymbol returns the index of a hidden weak function, adding it if it is new.
func (o *object) weakSymbol(name string, at elf.SectionIndex) uint32 {
	i := slices.IndexFunc(o.added, func(symbol elf.Symbol) bool { return symbol.Name == name })
	if i < 0 {
		i, o.added = len(o.added), append(o.added, elf.Symbol{Name: name})
	}
	o.added[i].Section = max(o.added[i].Section, at)
	return uint32(len(o.symbols) + i)
}

func (o *object) retarget(r relocation, symbol uint32) {
	order.PutUint64(o.data[r.at+8:], elf.R_INFO(symbol, elf.R_TYPE64(r.Info)))
}

// bytes returns the file, with longer copies of its symbol and string tables at the end.
func (o *object) bytes() []byte {
	if len(o.added) == 0 {
		return o.data
	}
	index := slices.IndexFunc(o.file.Sections, func(s *elf.Section) bool { return s.Type == elf.SHT_SYMTAB })
	contents := func(i int) []byte { return slices.Clone(o.data[o.file.Sections[i].Offset:][:o.file.Sections[i].Size]) }
	namesIndex := int(o.file.Sections[index].Link)
	symbols, names := contents(index), contents(namesIndex)
	for _, symbol := range o.added {
		// A weak reference would not bring its definition out of the archive.
		binding := elf.STB_WEAK
		if symbol.Section == elf.SHN_UNDEF {
			binding = elf.STB_GLOBAL
		}
		symbols, _ = binary.Append(symbols, order, elf.Sym64{
			Name: uint32(len(names)), Info: elf.ST_INFO(binding, elf.STT_FUNC), Other: byte(elf.STV_HIDDEN), Shndx: uint16(symbol.Section),
		})
		names = append(append(names, symbol.Name...), 0)
	}
	return replaceSection(replaceSection(slices.Clone(o.data), index, symbols), namesIndex, names)
}

// Offsets in a section's header.
const offsetField, sizeField = 24, 32

func sectionHeader(data []byte, index int) []byte {
	const tableOffsetField, headerSize = 0x28, 64
	return data[order.Uint64(data[tableOffsetField:])+uint64(index)*headerSize:]
}

func replaceSection(data []byte, index int, contents []byte) []byte {
	data = append(data, make([]byte, -len(data)&7)...)
	order.PutUint64(sectionHeader(data, index)[offsetField:], uint64(len(data)))
	order.PutUint64(sectionHeader(data, index)[sizeField:], uint64(len(contents)))
	return append(data, contents...)
}

// withoutUnwindTables returns a copy of what `bytes` gave, in which they are empty.
func (o *object) withoutUnwindTables(data []byte) []byte {
	data = slices.Clone(data)
	for i := range o.sections {
		if strings.TrimPrefix(o.file.Sections[i].Name, ".rela") == ".eh_frame" {
			order.PutUint64(sectionHeader(data, i)[sizeField:], 0)
		}
	}
	return data
}
