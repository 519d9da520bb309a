# Rational and Complex stay exact, at any size.
def try
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

harmonic = (1..60).inject(0) { |sum, n| sum + Rational(1, n) }
p [harmonic, harmonic.to_f, harmonic.round(3), harmonic.floor, harmonic.rationalize(Rational(1, 1000))]
third = Rational(-2, 6)
p [third + 1, 1 - third, third * 3, 2 / third, third**-3, third + 0.5, third % Rational(1, 4), third.divmod(2), 4**Rational(1, 2)]
p [third < 0, third <=> -0.3, Rational(4, 2) == 2, Rational(5, 2).round, Rational(5, 2).round(half: :even), third.to_s]
p [0.1.to_r, 0.1.rationalize, 1e20.to_r, Rational("1.5e2/7"), Rational(1.5, 2), " 2/4x".to_r, "x".to_r, { third => 1 }[Rational(-1, 3)]]
try { Rational(1, 0) }
try { third / 0 }
try { Rational("1/2/3") }

z = Complex(3, -4)
p [z + 1, 2 - z, z * z, z / 2, 1 / z, z**5, z**-1, z * 0.5, z.abs, z.abs2, z.conj, -z, z.rectangular, z.to_s]
p [Complex(1, 0) == 1, Complex(1, 0).eql?(Complex(1.0, 0)), Complex(2**70, 1)**2, Complex.polar(2, Math::PI), Complex::I**2]
p [Complex("1/2-3.5i"), "2i+".to_c, Complex(1, Float::NAN), Complex(z, z), Complex(2, 0).to_i, Complex("?", exception: false)]
try { z.to_f }
p z.respond_to?(:<)

class Tally < Numeric
  attr_reader :count

  def initialize(count) = @count = count
  def coerce(other) = [Tally.new(other), self]
  def -(other) = Tally.new(count - other.count)
  def <=>(other) = count <=> (other.is_a?(Tally) ? other.count : other)
  def to_f = count.to_f
end
tally = Tally.new(-3)
p [(-tally).count, tally.abs.count, tally.zero?, tally.negative?, tally.round, (5 - tally).count, 5 > tally, tally.real?]
