def attempt
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

[
  ["C*", [1, 255, 256, -1]], ["cs>S<l>", [-2, -2, 258, -3]], ["nNvV", [1, 2, 3, 4]], ["qQ>", [-(2**63), (2**64) - 1]],
  ["l!J", [-1, (2**64) + 5]], ["dGeg", [0.1, -1.5, 0.5, 2]], ["U*", [97, 233, 0x1f600]], ["w2", [300, 2**70]],
  ["a3A3Z3Z*a*", %w[a b cdef g hi]], ["B*b3H*h3", %w[101000011 110 1fA abc]], ["m", ["a" * 50]], ["m0", ["ab"]],
  ["u", ["hello"]], ["M", ["é = a \nb"]], ["Cx2C @6 C # comment\n", [1, 2, 3]]
].each do |template, values|
  packed = values.pack(template)
  p [template, packed, packed.encoding, packed.unpack(template)]
end
p ["\1\2\3".unpack("n3"), "\1\2\3".unpack1("C", offset: 2), "".unpack1("N"), "\1\2".unpack("CXC"), [1].pack("C", buffer: +"a")]
attempt { [1].pack("CC") }
attempt { ["1"].pack("C") }
attempt { [1].pack("y") }
attempt { "a".unpack("x2") }
attempt { "YQ=".unpack("m0") }
attempt { "\xC3".unpack("U") }

puts format("%d|%5d|%-5d|%05d|%+d|% d|%.3d|%8.3d|%d|%d", 1, 2, 3, -4, 5, 6, 7, -8, 2**70, 3.9)
puts format("%x|%#X|%#o|%#b|%08b|%x|%#x|%+x|%08x|%.6b|%o|%x|%#x", 255, 255, 8, 5, 5, -255, -256, -255, -1, -5, -8, -(2**70), 0)
puts format("%f|%.2f|%.0f|%.0f|%8.3f|%-8.1f|%08.2f|%+.1f|%.2f|%.20f", 1.5, 2.675, 0.5, 1.5, 3.14159, 2, -1.5, 0.0, -0.001, 0.1)
puts format("%e|%.1E|%g|%g|%#g|%a|%5f|%+f|%.1f|%.2f|%f", 1234.5, 0.00012, 1e10, 0.5, 1.0, 1.5, 0.0 / 0, 1.0 / 0, 10**25, 2r / 3, 1e20)
puts format("%s|%5s|%-5s|%.2s|%p|%c|%c|%3c|%%|%*d|%-*d|%.*f", :a, "é", "é", "日本語", "a", 233, "xyz", 65, 4, 1, 3, 2, 1, 0.25)
puts format("%2$s %1$s %2$s", "a", "b"), format("%<a>05.1f %{b} %-4{b}|", a: 1, b: nil), "%s-%s" % [1, 2], "%03d" % "12"
["%d", "%y", "%", "%1$s %s", "%<a>d"].each { |text| attempt { text == "%d" ? format(text) : format(text, 1) } }
attempt { format("%<a>d", b: 1) }
attempt { format("%d", "x") }
