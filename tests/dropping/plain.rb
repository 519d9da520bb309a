# Reaches methods that it does not name, through the C and Ruby of those that it does.
def check(got, want) = got == want || raise("got #{got.inspect}, want #{want.inspect}")

check [3, 1.5, 2r].sort.inspect, "[1.5, (2/1), 3]"
check "a-b".each_char.size, 3
check (1..).lazy.map { _1 * 2 }.first(2), [2, 4]
check :é.inspect, ":é"
check [[1, 2]].to_h.each_with_index.to_a, [[[1, 2], 0]]
check "a,b".split(",").zip("ab".partition("b")), [%w[a a], %w[b b]]
check 3.times.sum { |i| i * 0.5 }, 1.5
check %w[a b].each_with_index.map { |word, i| word * i }, ["", "b"]

def unused = "text_of_an_unused_method"

class NeverNamed
  def initialize = send("text_of_an_unused_method".dup)
end
