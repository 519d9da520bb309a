# Arithmetic that is masked to 64 bits or fewer runs on machine words. The answers are those of exact Integers.
MASK = (1 << 64) - 1
HALF = 0xffffffff
PRIME = 2**61 - 1

EDGES = [0, 1, -1, 63, 64, HALF, 2**62 - 1, 2**62, -2**62 - 1, 2**63 - 1, 2**63, -2**63, MASK, 2**64, -MASK, 3**70, -3**70].freeze
WORDS = EDGES.map { |n| n & MASK }.freeze
SMALL = [0, 1, -1, 5, HALF, -HALF, 2**61, 1 - 2**62].freeze

def digest(values) = values.flatten.inspect.sum

def masked(a, b) = [(a * b + 0x9e3779b97f4a7c15) & MASK, (a - b) % 2**64, (a << 13 ^ b) & HALF, MASK & ~a, (a + b) % 256]
def logic(a, b) = [a ^ b, a | b, a & b, a >> 1, a >> 33, a >> 64, a & ~b]
def order(a, b) = [a == b, a != b, (a & MASK) < b, a <= b, a > b, (a & MASK) >= (b & MASK)]
def exact(a, b) = [a + b, a - b, a * b, a << 3, a >> 70]
def divided(a, b) = ([a / b, a % b, a % 1000] rescue $!.class.name)
def rotate(x, count) = ((x << count) | (x >> (64 - count))) & MASK
def bit(board, square) = (board & MASK) ^ (1 << square)
def narrow(a, b) = [(a * b) & HALF, (a * 0x5deece66d + 11) % 2**48, (a << 40) & 0xffff, a * b % PRIME, (a * b + a) % 1_000_003]
def reduce(a, b, modulus) = (a * b % modulus rescue $!.class.name)

[WORDS, EDGES].each do |values|
  pairs = values.product(values)
  p pairs.map { |a, b| digest([masked(a, b), logic(a, b), order(a, b), exact(a, b), divided(a, b)]) }.each_slice(17).map(&:sum)
end
p masked(MASK, MASK), logic(2**63, 5), order(MASK, 2**63), divided(MASK, 7)
p [0, 1, 31, 63, 64, 65, -1].map { |count| [rotate(0x8000000000000001, count), bit(MASK, count)] }
p SMALL.product(SMALL).map { |a, b| narrow(a, b).sum }.each_slice(8).map(&:sum)
p [7, PRIME, -PRIME, 0].map { |modulus| [reduce(2**61, 2**60 + 1, modulus), reduce(-2**61, 3**30, modulus)] }

def fnv(text, hash = 0xcbf29ce484222325)
  text.each_byte { |byte| hash = ((hash ^ byte) * 0x100000001b3) & MASK }
  hash
end

p fnv("words"), fnv(""), fnv("", -5), fnv("a", -5), fnv("", 2**80), fnv("a", 2**80), fnv("", nil)
p((fnv("a", 1.5) rescue $!.class))

class Shifter
  def initialize(seed) = @state = seed
  def next = @state = (@state ^ @state >> 9 ^ @state << 21) & MASK
end

[88_172_645_463_325_252, -3, 2**70].each do |seed|
  random = Shifter.new(seed)
  p Array.new(50) { random.next }.last
end

# One value stays one object, however often it is boxed.
def kept(n)
  word = (n * 3) & MASK
  [word, word]
end

3.times do |i|
  a, b = kept(MASK - i)
  p [a.equal?(b), a.object_id == b.object_id, a.frozen?, { a => 1 }[b]]
end

3.times do |i|
  Integer.prepend(Module.new { def ^(_other) = 42 }) if i == 1
  p bit(MASK, 3)
end
