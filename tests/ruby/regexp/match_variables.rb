# Every match variable, read after and inside each way of matching. One line for a pattern, a subject and a call.
PATTERNS = [
  /b/, /(b)/, /(a)|(b)/, /(x)?(b)(c)?/, //, /(?<=a)(\w)/, /(?<first>.)(?<second>.)/, /(é+)|$/, /\A(z)/,
  /(.)(.)(.)(.)(.)(.)(.)(.)(.)(.)/, "b",
]
SUBJECTS = ["", "abc", "bab b", "aébé", "abcdefghijk"]
SAVED = /(s)(a)?/.match("-s-")

# Runs call number `shape`. The lambda shares this method's `$~`.
def observe(shape, pattern, text)
  inside = []
  read = -> { [$~&.to_a&.size, $&, $`, $', $+, $1, $2, $3, $9, $10].map { |value| value.nil? ? "-" : value }.join(",") }
  note = ->(result) { inside << read.call; result }
  "stale" =~ /(t)(a)/
  result =
    case shape
    when 0 then text =~ pattern
    when 1 then pattern === text
    when 2 then text !~ pattern
    when 3 then text.match(pattern)&.to_a
    when 4 then text.match(pattern, 2) { note.(_1[0]) }
    when 5 then text.match?(pattern)
    when 6 then text.sub(pattern, '<\0\1>')
    when 7 then text.sub(pattern) { note.("S") }
    when 8 then text.dup.sub!(pattern) { note.("S") }
    when 9 then text.gsub(pattern, '\`\2')
    when 10 then text.gsub(pattern, "b" => "B")
    when 11 then text.gsub(pattern) { note.("G") }
    when 12 then text.dup.gsub!(pattern) { note.("G").tap { "other" =~ /(h)/ } }
    when 13 then text.scan(pattern)
    when 14 then text.scan(pattern) { note.(nil) }
    when 15 then text.split(pattern, -1)
    when 16 then text[pattern]
    when 17 then text.dup.tap { _1[pattern] = "=" }
    when 18 then text.dup.slice!(pattern)
    when 19 then [text.index(pattern, 1), read.call, text.rindex(pattern)]
    when 20 then [text.partition(pattern), read.call, text.rpartition(pattern)]
    when 21 then text.start_with?(pattern)
    when 22 then [text, "b"].grep(pattern) { note.(_1) }
    when 23 then text.to_sym[pattern]
    when 24 then text[pattern]; $~ = nil
    when 25 then $~ = SAVED; note.(nil); text.index(pattern)
    when 26 then text.index(pattern); [Regexp.last_match&.to_a, Regexp.last_match(1)]
    end
  [result.inspect, *inside, read.call].join(" | ")
rescue IndexError, TypeError => e
  e.class
end

PATTERNS.each do |pattern|
  SUBJECTS.each do |text|
    puts "#{pattern.inspect} on #{text.inspect}"
    27.times { |shape| puts "#{shape} #{observe(shape, pattern, text)}" }
  end
end
