# Global variables and Warning, which set how other methods behave.
require "stringio"

def warnings
  real, $stderr = $stderr, StringIO.new
  yield
  $stderr.string
ensure
  $stderr = real
end

$/ = ";"
p "a;b;".lines, "a;b;".each_line(chomp: true).to_a, "a;".chomp, "a\n".chomp, StringIO.new("x;y").gets.chomp
$/ = nil
p "a\nb\n".lines, "a\n".chomp
$/ = "\n"
p "a\r\n".chomp, "a\nb".lines

$, = "-"
joined = [[1, [2, 3]].join, [1, 2].join(nil), [1, 2].join("+")]
$, = nil
p joined, [1, 2].join

[",", /[,;]/, nil].each do |separator|
  $; = separator
  p "a,b;c d,,".split, "a,b;c d,,".split(nil, -1), "a,b c".split(" ")
end

p Warning[:deprecated], Warning[:experimental]
p(warnings { warn "one", ["two\n", [3]], nil })
p(warnings { warn "old", category: :deprecated })
Warning[:deprecated] = true
Warning[:experimental] = false
p(warnings { warn "old", category: :deprecated }, warnings { Warning.warn("new", category: :experimental) })
begin
  Warning[:other]
rescue ArgumentError => e
  puts e.message
end

def Warning.warn(text) = super(text.upcase)
p(warnings { warn "quiet", "please" })
