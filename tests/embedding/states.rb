# Uses whatever might keep memory, a file or a cache outside its state, and leaves it all in use.
Point = Struct.new(:x, :y)
$kept = [File.open("/dev/null"), Dir.open("/"), *IO.pipe, StringIO.new(+"text"), Random.new(1), UNIXSocket.pair]
$fiber = Fiber.new { loop { Fiber.yield(3**200) } }
$numbers = (1..).each.tap(&:next)

# Each state has its own definition, which no cache may show to another.
class Integer
  define_method(:mine) { self + ID }
end

def work
  words = (1..300).map { |n| "wörd#{n.mine}" }
  $kept << words.to_h { |word| [word.to_sym, Point.new(word.upcase, Rational(1, 3))] }
  total = words.join(" ").scan(/ö\p{L}+(\d+)/i).sum { |digits,| Integer(digits) }
  total += eval("[#{ID}, 2**100].min")
  total += $fiber.resume.digits.size + Time.at(0).localtime.utc.year + format("%.3f", 0.5).size
  begin
    Set[total].each { raise ArgumentError }
  rescue ArgumentError
    GC.start
  end
  total
end

def expected = 300 * 301 / 2 + 301 * ID + 96 + 1970 + 5
