# Text processing without regexps: parsing CSV, wrapping, padding, changing case and walking characters.
NAMES = ["ada lovelace", "émilie du châtelet", "alan turing", "grace hopper", "kurt gödel", "sofia kovalevskaya"].freeze
WORDS = %w[the engine weaves algebraic patterns just as a loom does flowers and leaves].freeze

def parse_row(line)
  fields = [+""]
  quoted = false
  line.each_char do |char|
    if char == '"'
      quoted = !quoted
    elsif char == "," && !quoted
      fields << +""
    else
      fields.last << char
    end
  end
  fields.map(&:strip)
end

def wrap(text, width)
  text.split.each_with_object([]) do |word, lines|
    if lines.empty? || lines.last.length + word.length >= width
      lines << word.dup
    else
      lines.last << " " << word
    end
  end
end

def title_case(name) = name.split(" ").map(&:capitalize).join(" ")
def slug(name) = name.downcase.tr(" ", "-").delete("aeiou").squeeze
def palindrome?(word) = (0...word.size / 2).all? { |i| word[i] == word[-1 - i] }

csv = Array.new(500) do |i|
  note = WORDS.rotate(i).first(4 + i % 9).join(" ")
  "#{i}, #{NAMES[i % NAMES.size]} ,\"#{note}, etc\",#{i * 37 % 1000}.#{i % 100}\n"
end.join

report = nil
marks = 0
(ARGV[0] || 90).to_i.times do
  report = +""
  csv.each_line(chomp: true) do |line|
    id, name, note, amount = parse_row(line)
    report << id.rjust(5, "0") << " " << title_case(name).ljust(24, ".") << format("%10.2f", amount.to_f) << "\n"
    wrap(note, 28).each { |part| report << "    #{part.center(30)}|\n" }
    marks += slug(name).size + note.split.count { |word| palindrome?(word) }
    marks += 1 if note.include?("loom") || note.start_with?("the") || name.end_with?("er")
  end
end
puts report.lines.last(3), report.size, report.sum, marks
