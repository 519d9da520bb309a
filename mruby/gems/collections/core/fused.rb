# Two calls in one loop. The compiler puts `__a__b` in the place of `a.b { }`, where both are built in and
# nothing else sees what `a` gives. The required parameters are those of `a`.
class Integer
  def __times__map
    result = []
    times { |i| result.__push(yield(i)) }
    result
  end

  def __times__flat_map
    result = []
    times { |i| result.__push_flat(yield(i)) }
    result
  end

  def __times__select
    result = []
    times { |i| result.__push(i) if yield i }
    result
  end

  def __times__sum(total = 0) = __add_up(total) { |i| yield i }

  def __upto__map(limit)
    result = []
    upto(limit) { |i| result.__push(yield(i)) }
    result
  end

  def __downto__map(limit)
    result = []
    downto(limit) { |i| result.__push(yield(i)) }
    result
  end

  def __each_term = times { |i| yield i }
end

class Array
  def __each_with_index__map
    result = __sized
    each_with_index { |item, i| result.__push(yield(item, i)) }
    result
  end

  def __each_with_index__sum(total = 0)
    i = -1
    __add_up(total) { |item| yield [item, i += 1] }
  end

  def __each_index__map
    result = __sized
    each_index { |i| result.__push(yield(i)) }
    result
  end

  def __each_index__select
    result = []
    each_index { |i| result.__push(i) if yield i }
    result
  end

  def __each_index__sum(total = 0)
    i = -1
    __add_up(total) { yield i += 1 }
  end

  def __map__with_index(first = 0)
    return map.with_index(first) { |item, i| yield item, i } unless Integer === first

    i = first - 1
    map { |item| yield item, i += 1 }
  end

  def __each__with_index(first = 0)
    return each.with_index(first) { |item, i| yield item, i } unless Integer === first

    i = first - 1
    each { |item| yield item, i += 1 }
  end

  def __zip__map(other)
    return zip(other).map { |pair| yield pair } unless Array === other

    others = other.__take(__size)
    i = -1
    __take(__size).map { |item| yield [item, others.__at(i += 1)] }
  end

  def __zip__sum(other, total = 0)
    return zip(other).sum(total) { |pair| yield pair } unless Array === other

    others = other.__take(__size)
    i = -1
    __take(__size).__add_up(total) { |item| yield [item, others.__at(i += 1)] }
  end
end

class String
  def __each_char__with_index(first = 0)
    return each_char.with_index(first) { |char, i| yield char, i } unless Integer === first

    i = first - 1
    each_char { |char| yield char, i += 1 }
  end
end
