# Seeded random patterns of the kinds that PCRE2 treats otherwise than Ruby: loops whose turns may match nothing,
# groups inside recursion, and sets that ignore case. A line holds a pattern and a digest of all that it matched.
class Generator
  COUNTS = ["", "", "", "*", "*", "+", "?", "*?", "??", "+?"]
  MEMBERS = %w[a k s S a-z é ß à-ÿ \\w \\W \\S \\d [^a] [^k-t] [:upper:] [:^lower:] [:ascii:] [:alpha:] \\p{Lu} \\P{Ll} &&]
  LETTERS = ["a", "A", "k", "K", "\u212a", "s", "ss", "S", "ſ", "ß", "ẞ", "é", "É", "ª", "1", "ﬀ", "ff"]

  def initialize(seed) = @random = Random.new(seed)
  def below(limit) = @random.rand(limit)
  def pick(list) = list[below(list.size)]
  def some(most, &block) = Array.new(below(most + 1), &block).join
  def choices(depth) = Array.new(below(3) / 2 + 1) { some(2) { term(depth) } }.join("|")

  def term(depth)
    return pick(%w[a b c .]) + pick(COUNTS) if depth == 0 || below(3) == 0

    "#{pick(%w[( ( ( (?:])}#{choices(depth - 1)})#{pick(COUNTS.grep_v(/\+/))}"
  end

  def loops = [/(?:#{choices(2)})#{pick(%w[* + *?])}#{pick(["", "c", "$"])}/, -> { some(5) { pick(%w[a b c]) } }]

  def recursion
    parts = Array.new(3) { pick(["", "(a)", "(b+)?", "([ab])", "(?:(a)|b)", "(?=(.))", "(?>(a)b?)?", "(?!(b))"]) }
    call = pick(["\\g<1>", "\\g<0>", "(\\g<1>)"]) + pick(%w[? * *?])
    [/(<#{parts[0]}#{call}#{parts[1]}>)#{parts[2]}/, -> { nest(3) + some(1) { "a" } }]
  end

  def nest(depth) = "<#{some(1) { pick(%w[a b]) }}#{some(2) { nest(depth - 1) } if depth > 0}#{some(1) { pick(%w[a b]) }}>"

  # Once CRuby has seen text beyond ASCII, it treats ASCII text that way too.
  def sets
    subject = below(3) == 0 ? -> { some(4) { pick(LETTERS.select(&:ascii_only?)) } } : -> { "#{some(4) { pick(LETTERS) }}…" }
    set = below(8) == 0 ? pick(%w[\\p{Lu} \\P{Lu} \\p{Upper} \\p{L}]) : "[#{"^" if below(4) == 0}#{pick(MEMBERS[..-2])}#{some(2) { pick(MEMBERS) }}]"
    [Regexp.new("#{set.sub(/&+\]/, "]")}#{pick(["", "+", "(?!s)", "+?$"])}", Regexp::IGNORECASE), subject]
  end
end

$VERBOSE = nil
generator = Generator.new((ARGV[0] || 1).to_i)
(ARGV[1] || 50).to_i.times do
  %i[loops recursion sets].each do |kind|
    regexp, subject = generator.send(kind)
    results = Array.new(20) do
      text = subject.call
      [text, text.gsub(regexp) { Array.new($~.size) { |group| $~.offset(group) }.inspect }]
    end
    puts "#{regexp.inspect} #{results.inspect.sum(24)}"
  end
end
