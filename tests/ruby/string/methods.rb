def attempt
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

puts "-- slices"
text = "héllo wörld"
p [text[1], text[-1], text[11], text[11, 1], text[12, 1], text[1, 4], text[7..], text[..-8], text[3...-3], text[5..2]]
p [text["wö"], text["x"], text[1.9], text.byteslice(1, 2), text.byteslice(2..3), text.byteslice(13), text.chr, text[1].ord]
p [text.size, text.bytesize, text.getbyte(1), text.getbyte(-1), text.getbyte(99), text.sum, text.sum(8)]
edited = text.dup
edited[0] = "J"
edited[1, 1] = "e"
edited[-5..] = "there"
edited["lo"] = "ly"
p [edited.dup, edited.slice!(3..), edited.dup, edited.insert(-2, "é").dup, edited.prepend("<", "(").concat(")", 62)]
p "abcdef".dup.bytesplice(1, 2, "wxyz", 1, 3), "abc".dup.tap { |s| s.setbyte(1, 0x100 + 65) }
attempt { text.dup[20] = "x" }
attempt { text.dup[20..] = "x" }
attempt { text.dup["q"] = "x" }
attempt { text.dup.bytesplice(2, 1, "") }
attempt { text[nil] }
attempt { text + 1 }
attempt { text * -1 }

puts "-- search"
p [text.index("l"), text.index("l", 4), text.index("", 11), text.index("", 12), text.rindex("l"), text.rindex("l", -3)]
p [text.byteindex("w"), text.byterindex("ö"), text.include?("ö"), text.start_with?("x", "hé"), text.end_with?("ld")]
p [text.partition("l"), text.rpartition("l"), text.partition("x"), text.rpartition("x")]
p [text.delete_prefix("hé"), text.delete_suffix("ld"), text.dup.delete_prefix!("x"), "é".start_with?("\xC3")]
p ["a" <=> "b", "ab" <=> "a", "a" <=> 1, "é" > "z", "aBc".casecmp("AbD"), "Straße".casecmp?("STRASSE"), "a".casecmp(1)]

puts "-- substitute"
p [text.sub("l", "L"), text.gsub("l", "<\\0\\\\\\1\\x>"), "abc".sub("b", "\\`\\'"), "añ".gsub("", "-"), text.dup.gsub!("x", "y")]
p [text.gsub("l", "l" => 1), text.gsub("ö", &:upcase), text.gsub("l").with_index { |_, i| i }, "aaa".scan("aa"), "añ".scan("")]
attempt { text.sub(1, "x") }

puts "-- split"
p [" a  b\tc\n".split, "a b c ".split(" ", 2), " a b ".split(nil, -1), "a,b,,c,,".split(","), "a,b,,".split(",", -1)]
p ["añb".split(""), "añb".split("", 2), "ab".split("", -1), "".split(","), ",a".split(","), "a::b::c".split("::", 2)]
p ["a\nb\r\nc".lines, "a\nb\r\nc".lines(chomp: true), "a-b-".lines("-"), "a\n\n\nb\nc\n\nd".lines(""), "a\nb".lines(nil)]
p ["añ".chars, "añ".bytes, "añ".codepoints, "e\u0301🇫🇷👨‍👩‍👧\r\n".grapheme_clusters.map(&:size)]
seen = []
"añ".each_char { |c| seen << c }.each_byte { |b| seen << b }.each_line { |l| seen << l }.split("") { |f| seen << f }
p seen, "añb".each_char.with_index.to_a, "a\nb\n".each_line(chomp: true).to_a, "añb".each_char.size

puts "-- trim and pad"
p ["\0 a b \t\0".strip, " a ".lstrip, " a ".rstrip, "a".dup.strip!, "xxayx".strip("x-y")]
p ["a\r\n".chomp, "a\n\r".chomp, "a\n\r\n".chomp(""), "abab".chomp("ab"), "a\r\n".chop, "aé".chop, "".chop, "a".dup.chomp!]
p ["é".ljust(3, "·"), "é".rjust(4, "ab"), "é".center(6, "12ñ"), "abc".center(2), "añb".reverse, "ab" * 3, "0123456789".reverse]
attempt { "a".center(3, "") }

puts "-- case"
p ["éßﬁ word".upcase, "ÉİΣ".downcase, "ǆemal ÉA".capitalize, "aÉß".swapcase, "éa".upcase(:ascii), "ß".downcase(:fold)]
p ["iI".upcase(:turkic), "iI".downcase(:turkic), "@AZ[`az{ long text".swapcase, "hELLO".capitalize, "A".dup.upcase!]

puts "-- sets"
p ["0123456789".count("0-9"), "hello".count("a-y", "^l"), "a-b".count("a\\-"), "añañ".count("ñ"), "banana bandana".count("a")]
p ["hello".delete("l-o"), "日本語".delete("^本"), "aaabbbññ".squeeze, "aaabbb".squeeze("a"), "a".dup.delete!("b")]
p ["hello".tr("el", "ip"), "hello".tr("a-y", "b-z"), "hello".tr("^l", "*"), "hello".tr("el", ""), "hello".tr("a-z", "A-C")]
p ["añ日".tr("ña日", "nä本"), "aabbcc".tr_s("a-b", "x"), "あいう".tr("ぁ-ん", "ァ-ン"), "a^-".tr("^", "-")]
attempt { "a".tr("z-a", "b") }

puts "-- succ"
p ["", "a", "az", "Zz", "zZ9", "a9", "-9", "1.9.9", "a-9", "<<koala>>", "***", "é", "\xFF".b].map(&:succ)
p "a".upto("e").to_a, "9".upto("11").to_a, "07".upto("10", true).to_a, "az".upto("bb").to_a, "b".upto("a").to_a

puts "-- numbers"
p [" 12ab", "-1_000", "1__0", "0x1f", "+", "9223372036854775808", "-9223372036854775808"].map(&:to_i)
p ["0x1f".hex, "0b11".oct, "17".oct, "zz".to_i(36), "0b101".to_i(2), Integer("0o17"), Integer(" -0x_f ", exception: false)]
p ["1.5e3x", ".5", "1_0.2_5", "1e", "-0", "0x1A", "0.1", "123456789.123456789", "1e400"].map(&:to_f), Float("0x1.8p1")
attempt { Integer("12a") }
attempt { Float("1.2.3") }
attempt { "1".to_i(37) }

puts "-- inspect"
puts "a\"\\\n\e\0\x7F\#{} #a \#$ é\u200B\u0085\u{10FFFF}\xE3\x81".inspect, "é\0".b.inspect, "é😀\0\t".dump
p "é😀\0\t\#{".dump.undump
p [:a, :a?, :b=, :"a b", :"9a", :[]=, :<=>, :"=", :@a, :@@a, :"@1", :$1, :$-w, :$!, :é, :"", :"a?b", :"&&"]
p [:ab.size, :é.upcase, :az.succ, :abc[1..], :abc.start_with?("ab"), :a.casecmp?(:A), :a <=> :b, :a.name.equal?(:a.name)]

puts "-- identity"
frozen = "abc".dup.freeze
p [(+frozen).frozen?, (-"ab".dup).equal?(-"ab".dup), String.new("a"), String.try_convert(1), { "é" => 1 }["é".dup]]
p(%i[upcase! strip! chomp! reverse! succ! clear squeeze!].map { |name| frozen.send(name) rescue $!.class }.uniq)
label = Class.new(String).new("tag")
p [label.upcase.class, label.to_s.class, label == "tag", label.dup.class == label.class]
convertible = Object.new
def convertible.to_str = "b"
p ["a" + convertible, "abc".index(convertible), "abc".split(convertible)]
