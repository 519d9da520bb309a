# Each operation on seeded operands of the sizes, in 64-bit limbs, at which its algorithm changes.
# A line sums up one operation at one size.
RANDOM = Random.new(2024)
PRIME = 2**61 - 1

def random_bits(bits) = RANDOM.bytes((bits + 7) / 8).unpack1("H*").to_i(16) >> (-bits % 8) | 1 << (bits - 1)

# Long runs of ones and zeros carry, borrow and mislead estimates, as random bits almost never do.
def runs(bits)
  (1..6).inject((1 << bits) - 1) { |x, _| x ^ ((1 << RANDOM.rand(bits)) - 1) }
end

def shapes(limbs)
  bits = 64 * limbs
  [random_bits(bits), random_bits(bits - RANDOM.rand(64)), (1 << bits) - 1, 1 << (bits - 1), (1 << (bits - 64)) + 1,
   runs(bits), runs(bits - RANDOM.rand(64))]
end

def digest(results)
  results.flatten.inject(0) { |sum, x| (sum * 1_000_003 + x % PRIME + x.bit_length) % PRIME }
end

def singles(name, sizes, &operation)
  sizes.each { |size| puts "#{name} #{size}: #{digest(shapes(size).map(&operation))}" }
end

def pairs(name, sizes)
  sizes.each do |left, right|
    xs, ys = shapes(left), shapes(right || left)
    chosen = left < 100 ? xs.product(ys) : xs.zip(ys) + xs.zip(ys.rotate(3))
    puts "#{name} #{left} #{right}: #{digest(chosen.map { |x, y| yield x, y })}"
  end
end

def signed(x, y) = [[x, y], [-x, y], [x, -y], [-x, -y]]
def around(*sizes) = sizes.flat_map { |size| [size - 1, size, size + 1] }

SHORT = [*1..9].product([1, 2, 3, 4, 7])
pairs("+ - <=>", SHORT + around(251)) { |x, y| signed(x, y).map { |a, b| [a + b, a - b, a <=> b, a + b - a] } }
pairs("& | ^", SHORT + [[300, 41]]) { |x, y| signed(x, y).map { |a, b| [a & b, a | b, a ^ b] } }
singles("<< >> [] to_f", [*1..6, 15]) do |x|
  [x, -x].product([1, 62, 63, 64, 65, 127, 128, 200]).map { |a, n| [a << n, a >> n, a[3, n], a[n], a.to_f.to_i] }
end

pairs("*", SHORT + around(28, 56, 140, 176, 352, 2816)) { |x, y| [x * y, -x * y] }
pairs("*", [[55, 28], [56, 28], [57, 29], [200, 28], [215, 64], [216, 64], [400, 63], [768, 64], [769, 64], [5000, 70]]) do |x, y|
  x * y
end
singles("square", [*1..9, *around(48, 96, 210, 704), *(230..700).step(23)]) { |x| x * x }
# Coefficients are narrower from here, where all ones would overflow them.
[90_112, 90_113].each { |limbs| p ((1 << 64 * limbs) - 1)**2 == (1 << 128 * limbs) - (2 << 64 * limbs) + 1 }

DIVISIONS = SHORT + around(24, 48, 96).flat_map { |size| [[2 * size, size], [size + 100, 100], [300, size]] } +
            around(200, 798).flat_map { |size| [[2 * size, size], [5 * size, size]] } + [[2900, 2000], [7000, 3500]]
pairs("divmod", DIVISIONS) { |x, y| signed(x, y).map { |a, b| [a.divmod(b), a / b, a % b, a.remainder(b)] } }
pairs("near multiples", [[1, 9], [2, 40], [5, 5], [60, 60], [30, 200], [900, 900], [1000, 210]]) do |x, y|
  [-1, 0, 1, y - 1].map { |offset| [(x * y + offset).divmod(y), (x * y + offset) / y, -(x * y + offset) / y] }
end
singles("by a word", [*1..5, 40]) do |x|
  [3, 10**9, 2**62 - 1, 2**62, 2**63 - 1, -7, -2**63].map { |n| [x / n, x % n, -x % n, x.gcd(n), x * n] }
end

singles("to_s", [*1..4, *around(20, 40, 79), 700, 3300]) do |x|
  [2, 3, 8, 10, 16, 32, 36].map do |base|
    text = x.to_s(base)
    [text.size, text.sum(60), text.to_i(base) - x, "-00#{text.reverse}".to_i(base)]
  end
end
p [18, 19, 20, 379, 380, 381, 760, 761, 20_000].all? { |n| (10**n).to_s == "1" + "0" * n && ("9" * n).to_i == 10**n - 1 }
singles("digits", [1, 2, 3, 21, 45]) { |x| [2, 10, 2**32, 2**32 + 1, 2**62 - 1, 2**62, 10**30].map { |base| x.digits(base) } }

pairs("pow", [[1, 1], [3, 1], [1, 2], [3, 3], [9, 4], [8, 8]]) do |x, y|
  [0, 1, 2, 65_537, random_bits(90), runs(700)].map { |n| [x.pow(n, y), (-x).pow(n, -y)] }
end
pairs("pow", around(28, 160, 200)) { |x, y| x.pow(RANDOM.rand(3000), y) }
p [1, 5, 64, 65, 300].map { |twos| digest([6, 7].map { |base| base.pow(random_bits(100), random_bits(150) << twos) }) }
p 3.pow(2**2203 - 2, 2**2203 - 1), 6.pow(500, 3**200), 5.pow(2**5000 + 12_345, 2**130 - 5)

pairs("gcd", SHORT + [[30, 30], [30, 3], *around(400), [900, 450], [1700, 1700]]) do |x, y|
  factor = random_bits(1 + RANDOM.rand(300))
  [x.gcd(y), (x * factor).gcd(-y * factor)]
end
# Consecutive Fibonacci numbers take the most steps.
a, b = 0, 1
40_000.times { a, b = b, a + b }
p a.gcd(b), (a * 3**9000).gcd(b * 3**9000) == 3**9000, (2**60_000 - 1).gcd(2**45_000 - 1) == 2**15_000 - 1

singles("sqrt", [*1..9, 33, 200, 3400]) { |x| [x, x * x - 1, x * x, x * x + 2 * x, x >> 11].map { |n| Integer.sqrt(n) } }
