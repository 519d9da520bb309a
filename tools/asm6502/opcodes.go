package main

type mode int

const (
	implied mode = iota // also the accumulator
	immediate
	zeroPage
	zeroPageX
	zeroPageY
	absolute
	absoluteX
	absoluteY
	indirect
	indirectX
	indirectY
	relative
)

// shortForms gives the zero-page form of each absolute mode.
var shortForms = map[mode]mode{absolute: zeroPage, absoluteX: zeroPageX, absoluteY: zeroPageY}

type encodings map[mode]byte

func arithmetic(base byte) encodings {
	return encodings{
		indirectX: base + 0x01, zeroPage: base + 0x05, immediate: base + 0x09, absolute: base + 0x0d,
		indirectY: base + 0x11, zeroPageX: base + 0x15, absoluteY: base + 0x19, absoluteX: base + 0x1d,
	}
}

func modify(base byte) encodings {
	return encodings{zeroPage: base + 0x06, absolute: base + 0x0e, zeroPageX: base + 0x16, absoluteX: base + 0x1e}
}

func shift(base byte) encodings {
	forms := modify(base)
	forms[implied] = base + 0x0a
	return forms
}

// opcodes holds every documented instruction.
var opcodes = map[string]encodings{
	"ora": arithmetic(0x00), "and": arithmetic(0x20), "eor": arithmetic(0x40), "adc": arithmetic(0x60),
	"lda": arithmetic(0xa0), "cmp": arithmetic(0xc0), "sbc": arithmetic(0xe0),
	"asl": shift(0x00), "rol": shift(0x20), "lsr": shift(0x40), "ror": shift(0x60),
	"dec": modify(0xc0), "inc": modify(0xe0),

	"sta": {indirectX: 0x81, zeroPage: 0x85, absolute: 0x8d, indirectY: 0x91, zeroPageX: 0x95, absoluteY: 0x99, absoluteX: 0x9d},
	"stx": {zeroPage: 0x86, absolute: 0x8e, zeroPageY: 0x96},
	"sty": {zeroPage: 0x84, absolute: 0x8c, zeroPageX: 0x94},
	"ldx": {immediate: 0xa2, zeroPage: 0xa6, absolute: 0xae, zeroPageY: 0xb6, absoluteY: 0xbe},
	"ldy": {immediate: 0xa0, zeroPage: 0xa4, absolute: 0xac, zeroPageX: 0xb4, absoluteX: 0xbc},
	"cpx": {immediate: 0xe0, zeroPage: 0xe4, absolute: 0xec},
	"cpy": {immediate: 0xc0, zeroPage: 0xc4, absolute: 0xcc},
	"bit": {zeroPage: 0x24, absolute: 0x2c},
	"jmp": {absolute: 0x4c, indirect: 0x6c},
	"jsr": {absolute: 0x20},

	"bpl": {relative: 0x10}, "bmi": {relative: 0x30}, "bvc": {relative: 0x50}, "bvs": {relative: 0x70},
	"bcc": {relative: 0x90}, "bcs": {relative: 0xb0}, "bne": {relative: 0xd0}, "beq": {relative: 0xf0},

	"brk": {implied: 0x00}, "php": {implied: 0x08}, "clc": {implied: 0x18}, "plp": {implied: 0x28},
	"sec": {implied: 0x38}, "rti": {implied: 0x40}, "pha": {implied: 0x48}, "cli": {implied: 0x58},
	"rts": {implied: 0x60}, "pla": {implied: 0x68}, "sei": {implied: 0x78}, "dey": {implied: 0x88},
	"txa": {implied: 0x8a}, "tya": {implied: 0x98}, "txs": {implied: 0x9a}, "tay": {implied: 0xa8},
	"tax": {implied: 0xaa}, "clv": {implied: 0xb8}, "tsx": {implied: 0xba}, "iny": {implied: 0xc8},
	"dex": {implied: 0xca}, "cld": {implied: 0xd8}, "inx": {implied: 0xe8}, "nop": {implied: 0xea},
	"sed": {implied: 0xf8},
}
