small = 1_234_567
real = 1234.5678
digits = "1234567"
decimal = "1234.5678"
sink = File.open(File::NULL, "w")

time("Integer#to_s") { small.to_s }
time("Integer#to_s(2)") { small.to_s(2) }
time("Integer#digits") { small.digits }
time("Integer#**") { small**3 }
time("Integer#pow") { small.pow(small, 1_000_000_007) }
time("Integer#gcd") { small.gcd(7_654_321) }
time("Integer#divmod") { small.divmod(97) }
time("Integer#fdiv") { small.fdiv(97) }
time("Integer#round") { small.round(-2) }
time("Integer#bit_length") { small.bit_length }
time("Integer#chr") { (small % 128).chr }
time("Integer.sqrt") { Integer.sqrt(small) }
time("Integer()") { Integer(digits) }
time("String#to_i") { digits.to_i }
time("String#to_f") { decimal.to_f }
time("String#ord") { digits.ord }
time("Symbol#to_s") { :name.to_s }
time("Float#to_s") { real.to_s }
time("Float#round") { real.round(2) }
time("Float#floor") { real.floor(1) }
time("Float#%") { real % 7.5 }
time("Float#**") { real**1.5 }
time("Float#divmod") { real.divmod(7.5) }
time("Float#clamp") { real.clamp(0.0, 100.0) }
time("Float#<=>") { real <=> 7.5 }
time("Math.hypot") { Math.hypot(real, 3.0) }
time("Math.atan2") { Math.atan2(real, 3.0) }
time("Math.log2") { Math.log2(real) }
time("Rational#+") { Rational(small, 6) + Rational(1, 4) }
time("Complex#*") { Complex(real, 2.0) * Complex(1.5, real) }
time("rand") { rand }
time("rand(n)") { rand(100) }
time("rand(range)") { rand(1..6) }
time("format %d %s") { format("%05d %-8s", small, digits) }
time("format %f") { format("%.2f", real) }
time("format %x") { format("%08x", small) }
time("IO#puts") { sink.puts(digits) }
time("IO#print") { sink.print(small, " ") }
time("Time.now") { Time.now.to_f }
time("Time#strftime") { Time.at(small).utc.strftime("%Y-%m-%d %H:%M:%S") }

[100, 200, 1000, 5000, 300_000].each do |bits|
  x = 3**(bits * 100 / 158)
  y = 7**(bits * 100 / 281)
  product = x * y + 1
  text = x.to_s
  hex = x.to_s(16)
  exponent = bits > 5000 ? 65_537 : x

  time("Integer#+ bits", bits) { x + y }
  time("Integer#* bits", bits) { x * y }
  time("Integer#**2 bits", bits) { x**2 }
  time("Integer#* word bits", bits) { x * 1_000_003 }
  time("Integer#/ bits", bits) { product / y }
  time("Integer#% bits", bits) { product % y }
  time("Integer#/ word bits", bits) { x / 1_000_003 }
  time("Integer#% word bits", bits) { x % 1_000_003 }
  time("Integer#>> bits", bits) { x >> 70 }
  time("Integer#^ bits", bits) { x ^ y }
  time("Integer#to_s bits", bits) { x.to_s }
  time("Integer#to_s(16) bits", bits) { x.to_s(16) }
  time("String#to_i bits", bits) { text.to_i }
  time("String#hex bits", bits) { hex.hex }
  time("Integer#pow bits", bits) { x.pow(exponent, y) }
  time("Integer#gcd bits", bits) { x.gcd(y) }
  time("Integer.sqrt bits", bits) { Integer.sqrt(x) }
end
