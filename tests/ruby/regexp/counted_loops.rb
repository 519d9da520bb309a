# Counted loops whose turns may match nothing.
$VERBOSE = nil
SUBJECTS = ["", "a", "aab", "a,b", "a,,b,c", "1.2.3", "x  y", "beef"].freeze
[
  /(?:[^,]*(?:,|$)){3}/, /([^,]*,?){3}/, /(\d*\.?){3}/, /(\w)\1{1,2}/, /(a?){3}b/, /(\s*\w*){2}/, /(?:(\w*),?){2}/,
  /(?<h>\h)\g<h>{3}/, /(?:a|\b){2,}/, /(.*?){1,2}/
].each { |pattern| p(SUBJECTS.map { |text| pattern.match(text).to_a }) }

# Here CRuby's answer depends on the size of its bytecode. An error will do, but no other answer.
{ /(|a){3}b/ => ["aab", ""], /(a*?c*?){2}b/ => ["aab", "a"], /(?:^|a){9}b/ => [] }.each do |pattern, answer|
  p pattern.match("aab").to_a == answer
rescue RegexpError
  p true
end
