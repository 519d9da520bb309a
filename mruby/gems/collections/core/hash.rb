# Hash's common iterators, as loops that the compiler can inline. `at` is a cursor: see table.h.
class Hash
  def each
    return __enum(:each) unless block_given?

    at = nil
    yield [__key(at), __value(at)] while (at = __after(at))
    self
  end
  alias each_pair each

  def each_key
    return __enum(:each_key) unless block_given?

    at = nil
    yield __key(at) while (at = __after(at))
    self
  end

  def each_value
    return __enum(:each_value) unless block_given?

    at = nil
    yield __value(at) while (at = __after(at))
    self
  end

  def select
    return __enum(:select) unless block_given?

    result = __empty
    at = nil
    while (at = __after(at))
      key = __key(at)
      value = __value(at)
      result[key] = value if yield key, value
    end
    result
  end
  alias filter select

  def reject
    return __enum(:reject) unless block_given?

    result = __empty
    at = nil
    while (at = __after(at))
      key = __key(at)
      value = __value(at)
      result[key] = value unless yield key, value
    end
    result
  end
end
