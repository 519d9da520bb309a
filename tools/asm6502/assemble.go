package main

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

const namePattern = `@?[A-Za-z_]\w*`

var (
	linePattern     = regexp.MustCompile(`^\s*(?:(` + namePattern + `):)?\s*((?:"[^"]*"|[^";])*?)\s*(?:;.*)?\s*$`)
	constantPattern = regexp.MustCompile(`^(` + namePattern + `)\s*=\s*(.*)$`)
	itemPattern     = regexp.MustCompile(`(?:"[^"]*"|[^,])+`)
	termPattern     = regexp.MustCompile(`^\s*([-+]?)\s*(?:(` + namePattern + `)|([$%]?)(\w+))\s*`)
	numberBases     = map[string]int{"": 10, "$": 16, "%": 2}
)

// operandSyntaxes is tried in order; the last one matches anything.
var operandSyntaxes = []struct {
	pattern *regexp.Regexp
	mode    mode
}{
	{regexp.MustCompile(`(?i)^a?()$`), implied},
	{regexp.MustCompile(`^#(.*)$`), immediate},
	{regexp.MustCompile(`(?i)^\((.*),\s*x\)$`), indirectX},
	{regexp.MustCompile(`(?i)^\((.*)\),\s*y$`), indirectY},
	{regexp.MustCompile(`^\((.*)\)$`), indirect},
	{regexp.MustCompile(`(?i)^(.*),\s*x$`), absoluteX},
	{regexp.MustCompile(`(?i)^(.*),\s*y$`), absoluteY},
	{regexp.MustCompile(`^(.*)$`), absolute},
}

// A field is an operand's place in the image, filled in once every name is known.
type field struct {
	line, offset, size int
	scope, expression  string
	branch             bool
	nextAddress        int
}

type assembler struct {
	image   []byte
	fields  []field
	symbols map[string]int
	address int
	line    int
	scope   string
}

func assemble(fileName, source string) ([]byte, error) {
	a := assembler{symbols: map[string]int{}}
	for text := range strings.Lines(strings.TrimPrefix(source, "\ufeff")) {
		a.line++
		if err := a.assembleLine(text); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", fileName, a.line, err)
		}
	}
	for _, f := range a.fields {
		if err := a.fill(f); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", fileName, f.line, err)
		}
	}
	return a.image, nil
}

func (a *assembler) assembleLine(text string) error {
	parts := linePattern.FindStringSubmatch(text)
	if parts == nil {
		return fmt.Errorf("unterminated string")
	}
	label, statement := parts[1], parts[2]
	if label != "" {
		if label[0] != '@' {
			a.scope = label
		}
		if err := a.define(label, a.address); err != nil {
			return err
		}
	}
	if statement == "" {
		return nil
	}
	if parts := constantPattern.FindStringSubmatch(statement); parts != nil {
		value, err := a.evaluate(a.scope, parts[2])
		if err != nil {
			return err
		}
		return a.define(parts[1], value)
	}
	word := strings.Fields(statement)[0]
	operand := strings.TrimSpace(statement[len(word):])
	if word[0] == '.' {
		return a.directive(strings.ToLower(word), operand)
	}
	return a.instruction(strings.ToLower(word), operand)
}

func qualified(scope, name string) string {
	if name[0] == '@' {
		return scope + name
	}
	return name
}

func (a *assembler) define(name string, value int) error {
	name = qualified(a.scope, name)
	if _, defined := a.symbols[name]; defined {
		return fmt.Errorf("%s is defined twice", name)
	}
	a.symbols[name] = value
	return nil
}

func (a *assembler) directive(name, operand string) error {
	switch name {
	case ".byte", ".word":
		for _, item := range itemPattern.FindAllString(operand, -1) {
			item = strings.TrimSpace(item)
			switch {
			case name == ".word":
				a.reserve(item, 2, false)
			case strings.HasPrefix(item, `"`) && strings.HasSuffix(item, `"`):
				a.emit([]byte(item[1 : len(item)-1])...)
			default:
				a.reserve(item, 1, false)
			}
		}
		return nil
	case ".org", ".pad":
		address, err := a.evaluate(a.scope, operand)
		switch {
		case err != nil:
			return err
		case address < 0 || address > 0x10000:
			return fmt.Errorf("%d is not an address", address)
		case name == ".org":
			a.address = address
		case address < a.address:
			return fmt.Errorf("already past $%04X, at $%04X", address, a.address)
		default:
			a.emit(make([]byte, address-a.address)...)
		}
		return nil
	}
	return fmt.Errorf("unknown directive %s", name)
}

func (a *assembler) instruction(mnemonic, operand string) error {
	forms, known := opcodes[mnemonic]
	if !known {
		return fmt.Errorf("unknown instruction %s", mnemonic)
	}
	mode, expression := a.addressingMode(forms, operand)
	opcode, valid := forms[mode]
	if !valid {
		return fmt.Errorf("%s cannot take the operand %q", mnemonic, operand)
	}
	a.emit(opcode)
	switch mode {
	case implied:
	case absolute, absoluteX, absoluteY, indirect:
		a.reserve(expression, 2, false)
	default:
		a.reserve(expression, 1, mode == relative)
	}
	return nil
}

func (a *assembler) addressingMode(forms encodings, operand string) (written mode, expression string) {
	for _, syntax := range operandSyntaxes {
		if parts := syntax.pattern.FindStringSubmatch(operand); parts != nil {
			written, expression = syntax.mode, parts[1]
			break
		}
	}
	if _, isBranch := forms[relative]; isBranch && written == absolute {
		return relative, expression
	}
	if short, shortens := shortForms[written]; shortens {
		_, exists := forms[short]
		if value, err := a.evaluate(a.scope, expression); exists && err == nil && value < 0x100 {
			return short, expression
		}
	}
	return written, expression
}

func (a *assembler) emit(data ...byte) {
	a.image = append(a.image, data...)
	a.address += len(data)
}

func (a *assembler) reserve(expression string, size int, branch bool) {
	a.fields = append(a.fields, field{
		line: a.line, offset: len(a.image), size: size, scope: a.scope, expression: expression,
		branch: branch, nextAddress: a.address + size,
	})
	a.emit(make([]byte, size)...)
}

func (a *assembler) fill(f field) error {
	value, err := a.evaluate(f.scope, f.expression)
	if err != nil {
		return err
	}
	bits := 8 * f.size
	if f.branch {
		if value -= f.nextAddress; value < -128 || value > 127 {
			return fmt.Errorf("%s is too far for a branch", f.expression)
		}
	} else if value < -(1<<(bits-1)) || value >= 1<<bits {
		return fmt.Errorf("%d does not fit in %d bits", value, bits)
	}
	for i := range f.size {
		a.image[f.offset+i] = byte(value >> (8 * i))
	}
	return nil
}

func (a *assembler) evaluate(scope, expression string) (int, error) {
	if rest, low := strings.CutPrefix(expression, "<"); low {
		value, err := a.evaluate(scope, rest)
		return value & 0xff, err
	}
	if rest, high := strings.CutPrefix(expression, ">"); high {
		value, err := a.evaluate(scope, rest)
		return value >> 8 & 0xff, err
	}
	sum := 0
	for rest, first := expression, true; first || rest != ""; first = false {
		parts := termPattern.FindStringSubmatch(rest)
		if parts == nil || !first && parts[1] == "" {
			return 0, fmt.Errorf("cannot read the value %q", expression)
		}
		value, err := a.term(scope, parts[2], parts[3], parts[4])
		if err != nil {
			return 0, err
		}
		if parts[1] == "-" {
			value = -value
		}
		sum += value
		rest = rest[len(parts[0]):]
	}
	return sum, nil
}

func (a *assembler) term(scope, name, basePrefix, digits string) (int, error) {
	if name != "" {
		value, defined := a.symbols[qualified(scope, name)]
		if !defined {
			return 0, fmt.Errorf("%s is not defined", name)
		}
		return value, nil
	}
	value, err := strconv.ParseInt(digits, numberBases[basePrefix], 32)
	if err != nil {
		return 0, fmt.Errorf("cannot read the number %s%s", basePrefix, digits)
	}
	return int(value), nil
}
