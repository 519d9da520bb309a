# Float text, rounding, division and stepping; Math; and seeded Random.
def try
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

p [0.1 + 0.2, 1e14, 1e15, 1_234_567_890_123_456.5, 1e23, 0.0001, 0.00001, -0.0, 5e-324, Float::MAX, 1.0.next_float]
p [Float("2.2250738585072011e-308"), Float("9007199254740993"), Float("1e-999"), Float("0.#{"0" * 400}1e401")]
[2.5, -2.5, 0.285, 2.675, 5.015, -1234.5678, 0.49999999999999994, 1e20].each do |x|
  p [x.round, x.round(half: :even), x.round(2), x.round(2, half: :down), x.floor(2), x.ceil(2), x.truncate(1), x.round(-2)]
end
p [7.5 % -2, -7.5.remainder(2), -7.5.divmod(2), 1e20.divmod(3), 5 % Float::INFINITY, 1 / 0.0, (-8.0)**0.5]
nan = 0.0 / 0
p [nan == nan, nan <=> 1, nan < 2**70, 1.0.eql?(1), 0.0 == -0.0]
try { nan.round }
try { (-1 / 0.0).to_i }
try { 1.0 % 0 }
try { 1.5.round(half: :sideways) }

seen = []
1.0.step(2.0, 0.1) { |x| seen << x }
1.step(0, -0.4) { |x| seen << x }
p seen, 0.0.step(1, 0.25).size

p [Math.sqrt(10**40), Math.log(2**2000), Math.log(8, 2), Math.log10(1000), Math.cbrt(27), Math.gamma(21), Math.frexp(12)]
try { Math.sqrt(-1) }
try { Math.sin("1") }

[42, 2**64 + 5, -(3**500)].each do |seed|
  random = Random.new(seed)
  p [random.rand, random.rand(100), random.rand(2**40), random.rand(10**30), random.rand(1.0..2.0), random.rand(-5...5)]
  p [random.bytes(6).bytes, (1..8).to_a.shuffle(random: random), random.dup.rand == random.rand]
  p [3, 12].map { |count| (1..50).to_a.sample(count, random: random) }
end
srand(7)
p [rand, rand(10), rand(1..6), rand(3...3), %w[a b c].sample, srand(1)]
try { Random.rand(0) }
try { [1, 2].shuffle(random: "a") }

text = Class.new { def to_str = "1.5" }
p Float(text.new, exception: false), Float(Class.new(text) { def to_f = 2.5 }.new)
