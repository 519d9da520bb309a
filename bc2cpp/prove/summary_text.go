package prove

import (
	"strings"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// yielding is the summary of an iterator that returns its receiver.
func yielding(bits Bits) summary {
	return iterating(func(native) []Type { return []Type{{Bits: bits}} }, returningSelf)
}

func describeStrings() {
	text := gives(String)
	describe("String#", `+ * % << concat prepend insert replace reverse reverse! upcase downcase capitalize swapcase strip lstrip rstrip
		chomp chop chr center ljust rjust tr tr_s delete squeeze succ succ! next next! b force_encoding encode encode! -@ +@ dedup clear
		delete_prefix delete_suffix append_as_bytes bytesplice dump undump unicode_normalize unicode_normalize! []=
		__char_at __frozen_literal __snapshot`, text)
	describe("String#", `[] slice slice! byteslice upcase! downcase! capitalize! swapcase! strip! lstrip! rstrip! chomp! chop! tr! tr_s!
		delete! squeeze! delete_prefix! delete_suffix!`, maybe(text))
	replacing := func(n native) Type {
		n.yields(Type{Bits: String})
		return Type{Bits: String}
	}
	describe("String#", "sub gsub scrub scrub!", replacing)
	describe("String#", "sub! gsub!", maybe(replacing))
	describe("String#", "setbyte sum hex oct ord count bytesize", gives(Int))
	describe("String#", "getbyte index rindex byteindex byterindex casecmp =~", maybe(gives(Int)))
	describe("String#", "bytes codepoints", givesArrayOf(Int))
	describe("String#", "chars lines split grapheme_clusters partition rpartition", givesArrayOf(String))
	for _, class := range []string{"String#", "IO#", "StringIO#"} {
		describe(class, "each_byte each_codepoint", yielding(Int))
		describe(class, "each each_char each_line each_grapheme_cluster upto", yielding(String))
	}
	describe("Dir#", "each each_child", yielding(String))
	describe("Dir.", "foreach each_child", yielding(String))
	describe("IO.", "foreach", yielding(String))
	describe("String#", "unpack", func(n native) Type {
		n.yields(n.unpacked())
		return n.array(n.unpacked())
	})
	describe("String#", "unpack1", maybe(native.unpacked))
	describe("String#", "scan", func(n native) Type {
		match := n.join(Type{Bits: String}, n.nested(Type{Bits: String}))
		n.yields(match)
		return n.array(match)
	})

	for _, class := range []string{"String#", "Symbol#", "Regexp#"} {
		describe(class, "match", maybe(func(n native) Type { return n.opened(n.instanceOfNamed("MatchData")) }))
	}
	for _, class := range []string{"MatchData#", "StringScanner#"} {
		describe(class, "[] __group __pre_match __post_match __last_group", maybe(text))
		describe(class, "captures deconstruct to_a values_at", func(n native) Type { return n.array(text(n).orNothing()) })
		describe(class, "named_captures deconstruct_keys", func(n native) Type {
			return n.hashOf(Type{Bits: String | AnySymbol}, text(n).orNothing())
		})
	}
	describe("Regexp.", "last_match", maybe(func(n native) Type {
		if len(n.args) > 0 {
			return text(n)
		}
		return n.instanceOfNamed("MatchData")
	}))
}

// unpacked is what the directives of a literal template give.
func (n native) unpacked() Type {
	var template string
	if n.site.Op == ir.Send && len(n.site.Arguments()) > 0 {
		template, _ = n.site.Arguments()[0].Aux.(string)
	}
	var t Type
	for bits, directives := range map[Bits]string{Int: "cCsSiIlLqQjJnNvVUw", Float: "dDfFeEgG", String: "aAZbBhHmMu"} {
		if strings.ContainsAny(template, directives) {
			t.Bits |= bits
		}
	}
	if t.empty() {
		t.Bits = Int | Unknown
	}
	return t
}
