require "strscan"

s = StringScanner.new("héllo = 42; -0x1f\nrest".dup)
p s, s.scan(/\d/), s.matched?, s[0], s.scan(/[[:alpha:]]+/), s.pos, s.charpos, s
p s.skip(/\s*/), s.check("="), s.match?(/=./), s.scan("= "), s.pre_match, s.post_match, s.matched_size
p s.scan(/(?<tens>\d)(?<units>\d)(?<more>\d)?/), s[:units], s[-3], s.captures, s.named_captures, s.values_at(0, 9), s.size
p s.unscan.pos, s.scan_integer, s.dup.getch, s.peek(3), s.peek_byte, s.exist?(/x/), s.skip_until(/ /), s.scan_integer(base: 16)
p s.bol?, s.check_until(/s/), s.scan_until("\n"), s.bol?, s.scan(/\Ar/), s.scan(/(?<=r)e/), s.get_byte, s.scan_byte, s.rest, s.rest_size
p s.scan_full(/t/, false, false), s.search_full(/t/, true, true), s.eos?, s.getch, (s << "!").rest?, s.terminate, s.reset.pos

fixed = StringScanner.new("ab", fixed_anchor: true)
p fixed.getch, fixed.scan(/\Ab/), fixed.scan(/(?<=a)b/)

s.pos = -2
s.scan(/./)
s.string.replace("x")
p s.matched, s.rest, s.scan(/./), s.eos?
[-> { s.pos = 9 }, -> { s.unscan }, -> { s.reset.scan(1) }, -> { s.reset.scan(/x/) && s[:name] }].each do |attempt|
  attempt.call
rescue StandardError => e
  p e.class
end
