# Where Ruby's pattern syntax is not PCRE2's, and a Regexp as text.
def show
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

[
  ["a{2}?b", "ab"], ["a{3,1}a", "aaaa"], ["a{1,2}+a", "aaa"], ["a{,2}", "aaa"], ["a{ 1}", "a{ 1}"], ["(?x)a+ ? #)\n b", "aab"],
  ["a(?i)b|c", "c aC"], ["(?m).", "\n"], ["^$", "a\n"], ["\\v", "\n\v"], ["\\h+", " fg"], ["\\Q.", "Qx"], ["\\18", "\0018"],
  ["\\u{61 62}+", "abb"], ["[\\u{61 62}-d]+", "abcde"], ["\\xc3\\xa9", "é"], ["\\cA\\C-b\\e", "\1\2\e"], ["[\\b]", "b\b"],
  ["[a&&]", "a"], ["[a-c-e]+", "d-e"], ["[+--]", ","], ["[|~~]+", "|~"], ["(?u)\\w+", "éa"], ["(?a)[[:alpha:]]", "éa"],
  ["\\p{Katakana}", "ーア"], ["\\p{Uppercase Letter}", "aÉ"], ["\\p{Punct}", "$!"], ["(?i)[[:upper:]]", "é"], ["\\w\\b", "a\u0301 b"],
  ["\\X", "e\u0301x"], ["(?~ab)", "ccabd"], ["/\\*(?~\\*/)\\*/", "/* a */ b */"], ["(a\\1?){2}", "aaaa"], ["(?<n>a)(b)", "ab"],
  ["(?:(?<n>a)|(?<n>b))\\k<n>", "ab bb"], ["\\g<1>-(\\d)-\\g<-1>", "1-2-3"], ["(?<p>(?<c>.)\\g<p>?\\k<c+0>)\\z", "xaa"],
  ["(?<a b>.)", "a"], ["a(?#note)+", "aa"], ["a\\b?b", "ab"], ["(a)?(?(1)b|c)", "c"], ["(?i)straße", "STRASSE"],
  ["(?i)MASS", "Maß"], ["(?i)[ß]", "ss"], ["(?i)office", "oﬃce"],
].each { |source, text| show { Regexp.new(source).match(text) } }

["(", ")", "[a", "[]", "[b-a]", "[a-\\d]", "\\", "*", "\\p{Foo}", "(?z)", "\\k<a>", "\\2(a)", "(?<a>.)\\1", "a{100001}",
 "\\u12", "\\xg", "\\xff", "\\u{110000}", "(?<>a)", "(?<1a>.)", "(?<=a*)", "(?P<a>.)", "(*FAIL)"].each { |source| show { Regexp.new(source) } }

show { [/(?i)a|b/, /(?i:a)/, /(?i:a)(?m:b)/, /a/mix, %r{/\/}, Regexp.new("\0")].map { [_1.to_s, _1.inspect] } }
show { [Regexp.union, Regexp.union("a.b"), Regexp.union([/a/i, "|"]), Regexp.escape("a b\n-#/}é")] }
show { [/a/, /é/, /a/u, /\xff/n].map { [_1.encoding.to_s, _1.options, _1.fixed_encoding?] } }
show { [/a/ == Regexp.new("a"), /a/ == /a/i, { /a/ => 1 }[/a/], /a/.frozen?, /a/.dup.frozen?, Regexp.new("a", "im"), Regexp.new(/a/x)] }
show { Array.new(2) { /once/ }.then { |first, second| first.equal?(second) } }
show { ["\xff\xfe".b.scan(/./n), "\xffa".b =~ /a/, "\xffa".gsub("a", "b")] }
show { "\xffa" =~ /a/ }
show { "\xff".b =~ /é/ }
show { "abc".gsub(/(b)/, '\+\0\&\`\\\\\x\k\\') }
show { "abab".gsub(/a/).with_index { |_, index| index } }
show { "a.b".sub(".") { [$~, $~.regexp, $~.dup == $~].inspect } }
show { /(?<a>.)(?<b>.)/.match("é漢").then { [_1.byteoffset(2), _1.deconstruct_keys([:b]), _1.match_length(0), _1.values_at(1..)] } }
show { ["é漢é".byteindex(/é/, 2), "é漢é".byterindex(/漢/), ("a" * 100).match(Regexp.new("(.)" * 100)).size] }
