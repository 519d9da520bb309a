# Loads generated sources: large ones run, and bad ones or those past a limit are refused with their place.
# It needs the interpreter, which reads files from disk.
require "tmpdir"

def lines(count) = Array.new(count) { |i| yield i }.join("\n")

SOURCES = {
  strings: "a = [#{lines(100_000) { |i| "'s#{i}'," }}]\np a.size, a.last, __LINE__",
  symbols: "a = %i[#{lines(100_000) { |i| "name#{i}" }}]\np a.size, a.last",
  pairs: "h = {#{lines(100_000) { |i| "'k#{i}' => [#{i}.5]," }}}\np h.size, h['k99999']",
  long_text: "p '#{'é' * 100_000}'.size, #{'9' * 1000} % 7",
  long_case: "def pick(n) = case n\n#{lines(10_000) { |i| "when #{i} then 'r#{i}'" }}\nend\np pick(0), pick(9999), pick(-1)",
  long_loop: <<~RUBY,
    def spin(run)
      turn = 0
      while (turn += 1) < 4
        if run
          #{lines(5000) { |i| "v#{i % 3000} = turn + #{i}; next if v#{i % 3000} == 2501 && turn == 1" }}
          break if turn == 2
        end
      end
      [turn, v0, -> { v2999 }.call]
    end
    p spin(true), spin(false)
  RUBY
  far_break: "while true\nbegin\nbreak\nensure\n#{lines(10_000) { 'p 1' }}\nend\nend",
  deep: "#{'[' * 3000}#{']' * 3000}",
  locals: lines(10_001) { |i| "v#{i} = 1" },
  parameters: "\ndef m(#{Array.new(32) { |i| "a#{i}" }.join(', ')}) = 1",
  unclosed: "def m\n  foo(1,\nend",
  patterns: "case 1\n  in Integer then 1\nend",
  flip_flop: "x = 1\np x if x == 1..x == 2",
  stray_break: "def m\n  break\nend",
  stray_yield: "class A\n  yield\nend",
  regexp: "p 1\np(/(a/)"
}.freeze

Dir.mktmpdir do |directory|
  SOURCES.each do |name, source|
    File.write("#{directory}/#{name}.rb", source)
    load "#{directory}/#{name}.rb"
  rescue SyntaxError => e
    puts e.message.delete_prefix("#{directory}/")
  end
end
