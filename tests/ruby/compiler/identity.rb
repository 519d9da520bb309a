# A number that compiled code holds unboxed is still one object.
class Cell
  attr_reader :value

  def keep(x, scale)
    @value = product = x * scale
    [product.equal?(product), [product].include?(product), [@value] == [product], [x * scale] == [x * scale]]
  end

  def pass(x, flag)
    y = flag ? x : x + 1.0
    [y + 1.0, [x].include?(y)]
  end
end

cell = Cell.new
[1.5, Float::NAN, Float::INFINITY, 1e300, -0.0].each { |x| p cell.keep(x, 1.0), cell.keep(x, 0.0), cell.pass(x, true) }

def wide(n) = (m = n * 2; [m.equal?(m), [m].first.equal?(m)])

[1, 2**61 + 1, 2**62].each { |n| p wide(n) }
large = 4_611_686_018_427_387_905
p large.equal?(large)
