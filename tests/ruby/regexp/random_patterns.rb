# Seeded random patterns on random subjects. A line holds a pattern and a digest of all that it matched.
class Generator
  ATOMS = %w[a a b b c A é É . \\d \\w \\W \\s \\h [ab] [^a] [a-c&&[^b]] [[:upper:]] [^[:alpha:]] \\p{Ll} \\n \\R]
  ANCHORS = %w[^ $ \\A \\z \\Z \\b \\B (?<=a) (?<!b|cc)]
  COUNTS = %w[* + ? *? +? ?? *+ ++ {2} {1,2} {,2} {2,} {1,2}? {2}?]
  GROUPS = %w[( ( (?: (?> (?i: (?m: (?-i: (?a:]
  LETTERS = ["a", "a", "b", "b", "c", "A", "B", "1", " ", "\n", "é", "É"]

  def initialize(seed) = @state = seed
  def below(limit) = (@state = (@state * 1_103_515_245 + 12_345) % 2_147_483_648) / 65_536 % limit
  def pick(list) = list[below(list.size)]
  def subject = Array.new(below(9)) { pick(LETTERS) }.join
  def pattern(depth) = Array.new(below(4) / 3 + 1) { sequence(depth) }.join("|")

  # Starts with something that takes a character, so that no loop can turn without moving.
  def sequence(depth) = pick(ATOMS) + pick(["", "", "+", "+?"]) + Array.new(below(3)) { term(depth) }.join

  def term(depth)
    case below(depth > 0 ? 10 : 5)
    when 0 then pick(ANCHORS)
    when 1, 2 then pick(ATOMS)
    when 3, 4 then pick(ATOMS) + pick(COUNTS)
    when 5 then "#{pick(%w[(?= (?!])}#{pattern(0)})"
    else "#{pick(GROUPS)}#{pattern(depth - 1)})#{pick(COUNTS) if below(3) > 0}"
    end
  end
end

generator = Generator.new((ARGV[0] || 1).to_i)
(ARGV[1] || 120).to_i.times do
  regexp = Regexp.new(generator.term(2) + generator.term(2), generator.pick([0, 0, 1, 4]))
  # Enough subjects that both PCRE2's interpreter and its JIT run.
  results = Array.new(24) do
    text = generator.subject
    [text.gsub(regexp) { $~.captures.inspect + $~.offset(0).inspect }, text.rindex(regexp), text.split(regexp)]
  end
  digest = results.inspect.each_byte.inject(0) { |sum, byte| (sum * 31 + byte) % 1_000_003 }
  puts "#{regexp.inspect} #{digest}"
end
