# Unsigned 64-bit and 32-bit arithmetic: FNV-1a, xorshift, SplitMix, CRC-32 and a Bloom filter.
MASK = (1 << 64) - 1

def fnv1a(text)
  hash = 0xcbf29ce484222325
  text.each_byte { |byte| hash = ((hash ^ byte) * 0x100000001b3) & MASK }
  hash
end

def split_mix(value)
  value = (value + 0x9e3779b97f4a7c15) & MASK
  value = ((value ^ (value >> 30)) * 0xbf58476d1ce4e5b9) & MASK
  value = ((value ^ (value >> 27)) * 0x94d049bb133111eb) & MASK
  value ^ (value >> 31)
end

CRC_TABLE = Array.new(256) { |n| 8.times.inject(n) { |c, _| c.odd? ? 0xedb88320 ^ (c >> 1) : c >> 1 } }.freeze

def crc32(text) = text.bytes.inject(0xffffffff) { |crc, byte| CRC_TABLE[(crc ^ byte) & 0xff] ^ (crc >> 8) } ^ 0xffffffff

class Xorshift
  def initialize(seed) = @state = seed

  def next
    @state ^= (@state << 13) & MASK
    @state ^= @state >> 7
    @state ^= (@state << 17) & MASK
  end
end

random = Xorshift.new(88_172_645_463_325_252)
words = Array.new(1024, 0)
digest = 0
(ARGV[0] || 110_000).to_i.times do
  key = "user:#{random.next % 1_000_000}"
  hash = fnv1a(key)
  3.times do
    hash = split_mix(hash)
    words[hash % words.size] ^= 1 << (hash >> 58)
  end
  digest = (digest * 31 + (random.next ^ hash) + crc32(key)) % 2**64
end
puts digest.to_s(16), words.sum { |word| word.to_s(2).count("1") }
