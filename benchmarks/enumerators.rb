# Enumerators: lazy chains, generators, windows, chunks and with_index.
def primes
  Enumerator.new do |out|
    found = []
    2.step do |n|
      next if found.take_while { |prime| prime * prime <= n }.any? { |prime| n % prime == 0 }

      found << n
      out << n
    end
  end
end

def collatz(start) = Enumerator.produce(start) { |n| n.even? ? n / 2 : 3 * n + 1 }

total = 0
(ARGV[0] || 500).to_i.times do |round|
  total += (1..Float::INFINITY).lazy.map { |n| n * n + round }.select(&:odd?).reject { |n| n % 3 == 0 }.first(400).sum
  total += primes.each_cons(2).lazy.select { |a, b| b - a == 2 }.map(&:first).first(25).last
  total += (1..20).sum { |n| collatz(n + round).take_while { |value| value != 1 }.size }

  readings = Array.new(1000) { |i| (i * i + round) % 23 }
  total += readings.chunk_while { |a, b| a < b }.map(&:size).max + readings.chunk(&:even?).count
  total += readings.each_slice(8).sum(&:max) + readings.each_cons(3).count { |a, b, c| a < b && b > c }
  total += readings.map.with_index(1) { |value, i| value * i }.sum
  total += readings.each_with_index.select { |value, i| value > i % 23 }.size
  total += readings.zip(%i[a b c].cycle).count { |value, tag| tag == :a && value.odd? }
end
puts total
