# Seeded random operands, for operations whose last digit depends on how they are worked out.
random = Random.new(3)
def digest(name, results) = puts("#{name} #{results.inspect.each_byte.inject(0) { |sum, byte| (sum * 31 + byte) % 1_000_003 }}")

pairs = Array.new(2000) { Array.new(2) { (random.rand(2**random.rand(1..140)) + 1) * [1, -1].sample(random: random) } }
digest "fdiv", pairs.map { |a, b| a.fdiv(b) }
digest "to_f", pairs.map { |a, b| Rational(a, b).to_f }

floats = Array.new(3000) do |i|
  digits = [random.rand(10**15), random.rand(10**6), random.rand(10**4) * 10 + 5][i % 3]
  [digits / 10.0**random.rand(0..17) * [1, -1].sample(random: random), random.rand(-3..18)]
end
%i[round floor ceil truncate].each { |name| digest name, floats.map { |x, digits| x.send(name, digits) } }
%i[even down].each { |half| digest half, floats.map { |x, digits| x.round(digits, half:) } }
digest "%", floats.each_cons(2).map { |(x, _), (y, _)| [x % y, (y * 3) % y, x.divmod(y)] unless y.zero? }

large = Array.new(300) { (random.rand(2**random.rand(100..30_000)) | 1) * [1, -1].sample(random: random) }
large += [2**600, -2**600, 2**600 - 1, 1 - 2**600, 2**180, 2**129]
digest "words", large.map { |x| word = random.rand(2**random.rand(1..61)) + 1; [x * word, *x.divmod(word)].map { _1 % (2**89 - 1) } }
digest "shifts", large.flat_map { |x| [60, 1, random.rand(x.bit_length + 9)].map { (x >> _1) % (2**89 - 1) } }
digest "division", large.each_cons(2).map { |x, y| [x * y, *x.divmod(y), x - y, x - (x - 5)].map { _1 % (2**89 - 1) } }
