# Large Integers: digits of pi, factorials, Fibonacci numbers, modular powers, fractions and printing.
def pi_digits(count)
  q, r, t, k = 1, 0, 1, 1
  digits = []
  while digits.size < count
    digit = (3 * q + r) / t
    if digit == (4 * q + r) / t
      digits << digit
      q, r = 10 * q, 10 * (r - digit * t)
    else
      q, r, t, k = q * k, (2 * q + r) * (2 * k + 1), t * (2 * k + 1), k + 1
    end
  end
  digits
end

def fibonacci_pair(n)
  return [0, 1] if n == 0

  a, b = fibonacci_pair(n / 2)
  even = a * (2 * b - a)
  odd = a * a + b * b
  n.even? ? [even, odd] : [odd, even + odd]
end

total = 0
(ARGV[0] || 36).to_i.times do |round|
  total += pi_digits(600 + round % 10).sum
  total += (1..2000).inject(:*).to_s.count("0")
  total += (1..5000).inject([0, 1]) { |(a, b), _| [b, a + b] }.first.bit_length
  large = fibonacci_pair(100_000 + round % 10).first
  total += large.to_s.size + Integer.sqrt(large) % 1000
  total += (2..6).sum { |base| base.pow(2**521 - 3, 2**521 - 1) % 1000 }
  total += (1..300).sum { |n| Rational(1, n) }.denominator.digits.sum
end
puts total
