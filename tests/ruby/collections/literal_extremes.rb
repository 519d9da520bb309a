# `[a, b].max` asks each later element, and Array#max asks the best so far.
Noisy = Struct.new(:rank) do
  def <=>(other)
    print "#{rank}<=>#{other.rank} "
    rank <=> other.rank
  end
end
a, b, c = [2, 1, 3].map { Noisy.new(_1) }
list = [a, b, c]
p [a, b, c].min.rank, [a, b, c].max.rank, list.min.rank, list.max.rank, [*list].max.rank
def larger(x, y) = [x, y].max
p 3.times.map { larger(_1, 1) }, larger(1, 1.0), larger(1.0, 1)
begin
  larger(1, nil)
rescue ArgumentError => e
  puts e.message
end
class Array
  def max = :redefined
end
p larger(1, 2)
