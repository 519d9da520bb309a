# Integers on both sides of each change of representation, checked by identities and by digests of results.
def try
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

def digest(values) = values.inject(0) { |sum, value| (sum * 31 + value) % 1_000_000_007 }

EDGES = [0, 7, 60, 62, 63, 64, 120, 127, 128, 180].flat_map { |bits| [2**bits - 1, 2**bits, -(2**bits), -(2**bits) - 1] }
%i[+ - * & | ^ <=> gcd lcm].each do |operator|
  p [operator, digest(EDGES.flat_map { |x| EDGES.map { |y| x.send(operator, y) } })]
end
%i[/ % remainder ceildiv].each do |operator|
  p [operator, digest(EDGES.flat_map { |x| (EDGES - [0]).map { |y| x.send(operator, y) } })]
end
%i[<< >> []].each do |operator|
  p [operator, digest(EDGES.flat_map { |x| [-130, -1, 0, 1, 59, 63, 64, 128, 200].map { |n| x.send(operator, n) } })]
end
%i[-@ ~ abs succ pred bit_length size].each { |name| p [name, digest(EDGES.map(&name))] }
p EDGES.all? { |x| [2, 7, 10, 36].all? { |base| x.to_s(base).to_i(base) == x } }
p EDGES.all? { |x| { x => true }[x + 2**300 - 2**300] }

huge = 3**9000 + 12_345
[7, 2**61 - 1, 10**30, 7**1500, 7**5000].each do |divisor|
  quotient, remainder = (-huge).divmod(divisor)
  p [quotient * divisor + remainder == -huge, digest([quotient, remainder]), (huge * divisor).gcd(divisor * 5**900) / divisor]
end
p [huge.to_s.size, huge.to_s[2000, 20], huge.to_s.to_i == huge, huge.digits.sum, (10**400).to_s.count("0")]
p [huge * huge - 1, huge * huge, 2**106 - 1, 2**52].map { |x| digest([Integer.sqrt(x)]) }
p [(-2).pow(3, 5), 2.pow(5, -7), 3.pow(10**30, 2**127 - 1), 5.pow(0, 1), 2**-2, (-1)**(2**70 + 1), 0**0]

p [1234.round(-2), 1250.round(-2, half: :even), -1250.round(-2, half: :down), 1200.ceil(-2), -1201.floor(-2), -1299.truncate(-2)]
p [0b110100[2, 3], 0b110100[2..4], -1[70..], 5[-1], 6.allbits?(2), 6.nobits?(1), 255.digits(16)]
p [2**62 + 1 <=> 2.0**62, 10**20 == 1e20, 2**53 + 1 == 2.0**53, 1 < 2**64, 1.0 < 2**64, 10**400 < Float::INFINITY]
p [(2**64 + 2**11).to_f, (2**64 + 2**11 + 1).to_f, (10**400).fdiv(10**399), 1e20.to_i, 7.div(2.5), 7.fdiv(2), 7.quo(2)]

class Meters
  def coerce(number) = [number * 100, 50]
  def ==(other) = other == 3
end
p [1 + Meters.new, 1.5 * Meters.new, 1 <=> Meters.new, 1 > Meters.new, 3 == Meters.new, 2**70 & Meters.new, 1 <=> "1"]

try { 1 + nil }
try { 1 * "2" }
try { 1 < :a }
try { 1 & 1.5 }
try { 0 % 0 }
try { 10**30 / 0 }
try { 1 << 2**70 }
try { 7**(2**70) }
try { 5.to_s(37) }
try { -5.digits }
try { 2.pow(-1, 3) }
p [Integer("0x1f"), Integer("z", 36), Integer(3.9), Integer("1.5", exception: false), Integer(nil, exception: false)]

seen = []
(2**63 - 2).upto(2**63) { |i| seen << i }
10.step(1, -4) { |i| seen << i }
1.step(by: 3, to: 7) { |i| seen << i }
1.step { |i| i > 2 ? break : seen << i }
p seen, 3.times.to_a, 3.downto(1).size, 1.step(10, 4).to_a
try { 1.step(5, 0) { break } }
