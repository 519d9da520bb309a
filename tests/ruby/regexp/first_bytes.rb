# A Regexp that has been used often refuses some subjects by their first bytes, and finds a run of one set by itself.
# Its answers must not change.
require "strscan"

PATTERNS = [/ab/i, /k/i, /\Ab+/, /\A[a-c]x/, /\A(?i:S)/, /^b/, /\Gb/, /b|é/, /[^a]/, /a*/, /(?<=a)b/, /(?=b)/, /a\Kb/, /\bb/, /.*c/m, /$/,
            /(?<n>b)/, /\d+(\.\d+)?/, /b/, //, /[ab]+/, /(\w+)/, /(?<n>[^a]+)/, /./, /.+/m, /a+?/, /a++/, /(a)+/, /(a|b)/, /[b]+/i, /[\\K]+/, /\W/, /(b)/, /[é]+/].freeze
SUBJECTS = ["", "a", "b", "AB", "ab", "a\nb", "K", "\u212a", "\u017ft", "St", "bx", "é", "aé", "a" * 8 + "b", "a" * 7 + "b", "a1.5", "-" * 70 + "ab", "\xffb".b].freeze

def answers(pattern)
  SUBJECTS.map do |subject|
    next if !subject.ascii_only? && subject.encoding != Encoding::UTF_8 && pattern.fixed_encoding?

    scanner = StringScanner.new(subject, fixed_anchor: true)
    scanned = [scanner.check(/./m), scanner.skip(pattern), scanner.matched?, scanner.reset.getch, scanner.match?(pattern)]
    [subject =~ pattern, subject.index(pattern, 1), subject.rindex(/b/), subject.scan(pattern).size, scanned.values_at(1, 2, 4),
     pattern === subject, $~&.to_a&.map { |text| text&.size }]
  end
end

PATTERNS.each do |pattern|
  rounds = Array.new(20) { answers(pattern) }
  puts "#{pattern.inspect} #{rounds.uniq.size} #{rounds.last.flatten.map { |answer| answer.nil? ? "-" : answer.to_s[0] }.join}"
end
