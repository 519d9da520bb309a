def attempt
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

bytes = [0xc3, 0xa9].pack("C*")
p bytes, bytes.size, bytes.encoding, bytes == "é", bytes.dup.force_encoding("utf-8"), { "é" => 1 }[bytes], "a".b == "a"
p ["".encoding, String.new.encoding, :a.to_s.encoding, 65.chr.encoding, 200.chr.encoding, String.new(encoding: "UTF-8").encoding]
p [("a" + bytes).encoding, ("a".b + "é").encoding, "<#{bytes}>".encoding, ["a", bytes].join.encoding, bytes[0].encoding]
p ["".dup << 233, "".b << 233, 233.chr(Encoding::UTF_8), "é".dup.append_as_bytes(bytes, 256 + 33)]
p [Encoding::BINARY.name, Encoding.find("ascii"), Encoding.default_external, Encoding.compatible?("é", bytes)]
attempt { "é" + bytes }
attempt { "é".include?(bytes) }
attempt { 256.chr }
attempt { "".dup << 0xd800 }
attempt { "a".dup.force_encoding("nope") }

broken = "a\xE3\x81b\xFF"
p [broken.valid_encoding?, broken.size, broken.chars, broken.reverse, broken.scrub, broken.scrub("?")]
p(broken.scrub { |piece| piece.unpack1("H*") })
p ["\xC0\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xF0\x9F\x98\x80"].map(&:valid_encoding?)
halves = "\xC3".dup
p [halves.valid_encoding?, (halves << "\xA9").valid_encoding?, halves.size, halves.ascii_only?, halves.clear.ascii_only?]
attempt { broken.split(",") }
attempt { broken.upcase }
attempt { broken.to_sym }

p ["é".encode("US-ASCII", undef: :replace), bytes.encode("UTF-8", undef: :replace, replace: "_"), "a<\n".encode(xml: :text)]
p [broken.encode("UTF-8", invalid: :replace), "a\r\nb".encode(universal_newline: true), "é".encode("ASCII", fallback: { "é" => "e" })]
attempt { "é".encode("US-ASCII") }
attempt { bytes.encode("UTF-8") }
p ["e\u0301".unicode_normalize.bytes, "é".unicode_normalize(:nfd).size, "ﬁ".unicode_normalize(:nfkc), "é".unicode_normalized?]

# Random edits of long Strings, which share buffers and remember positions, against Arrays of characters.
seed = 7
pick = ->(limit) { (seed = seed * 48_271 % 2_147_483_647) % limit }
alphabet = %w[a b é 日 😀]
pairs = [0, 10, 300, 900].map { |size| Array.new(size) { alphabet[pick.(5)] } }.map { |chars| [chars.join, chars] }
mismatches = 0
600.times do
  text, chars = pairs[pick.(4)]
  at = pick.(chars.size + 1)
  piece = Array.new(pick.(40)) { alphabet[pick.(5)] }
  case pick.(8)
  when 0 then text << piece.join and chars.concat(piece)
  when 1 then text[at, 3] = piece.join and chars[at, 3] = piece
  when 2 then text.slice!(0, 9) and chars.slice!(0, 9)
  when 3 then text.chop! and chars.pop
  when 4 then pairs[pick.(2)] = [text[at / 4..], chars.drop(at / 4)]
  when 5 then pairs[pick.(2)] = [text.dup, chars.dup]
  when 6 then text << text[0, 200] and chars.concat(chars.first(200))
  else pairs[pick.(2)].then { |other, list| other.replace(text) and list.replace(chars) }
  end
  at = pick.(chars.size + 1)
  following = chars.drop(at).index("日")
  mismatches += 1 unless text.size == chars.size && text[at] == chars[at] && text[-at] == chars[-at]
  mismatches += 1 unless text.index("日", at) == (following && at + following) && text[at, 5] == chars[at, 5].join
end
p mismatches, pairs.map { |text, chars| [text == chars.join, text.size] }

long = "#{"word " * 400}é#{" end" * 400}日本"
rest = long.dup
pieces = []
pieces << rest.slice!(0, rest.index(" ") + 1) while rest.include?(" ")
p [pieces.size, pieces[400], rest, long[-1], long[-2, 1], long[-3, 0], long[-3, 9], "é"[-2], long[-1602..-1604], long[-1603]]

p ["ab\x02\xA9", "\xA9\xA9", "aé\xA9", "a\xE3\x81", "aé", "a\xA9".b].map(&:chop)
