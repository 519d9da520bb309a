# Matches that backtrack without bound or need a deep stack, and blocks that change their subject.
RUN = "a" * 10_000
[/(a+)+$/, /(a|aa)*$/, /(a*)*b/, /a*a*a*[bc]/, /^(\w+\s?)*$/].each { |pattern| p "#{RUN}!" =~ pattern }
p "#{RUN}!aab".match(/(a+)+b/).offset(1), "#{RUN}!aab".match(/(a*)*b/).offset(1)
p(("a" * 22 + "!") * 400 =~ /(a+)+$/)

# This may answer or raise, but it must not miss the match.
begin
  p "#{"a" * 40}!aa".match?(Regexp.new('(a+)+\1$', timeout: 0.02))
rescue Regexp::TimeoutError
  p true
end

p ("ab" * 200_000 + "c")[/(?:a|b)*c/].size, ('"' + 'x\\"' * 50_000 + '"')[/"((?:[^"\\]|\\.)*)"/, 1].size

[:gsub, :gsub!, :sub!, :scan].each do |method|
  text = "b" * 2000
  text.send(method, /b/) { text.clear; GC.start; "x" }
rescue RuntimeError => e
  puts "#{method}: #{e.message}"
end
text = "abc" * 500
p text.sub(/b/) { text.replace("z"); GC.start; "-" }.size
pattern = /(\d)/
p "1a2".gsub(pattern) { |digit| "77".gsub(pattern) { digit } }
