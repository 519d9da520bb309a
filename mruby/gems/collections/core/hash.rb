# Hash's common iterators, as loops that the compiler can inline. `at` is a cursor: see table.h.
class Hash
  def each
    return __enum(:each) unless block_given?

    __hold
    begin
      at = nil
      yield [__key(at), __value(at)] while (at = __after(at))
    ensure
      __release
    end
    self
  end
  alias each_pair each

  def each_key
    return __enum(:each_key) unless block_given?

    __hold
    begin
      at = nil
      yield __key(at) while (at = __after(at))
    ensure
      __release
    end
    self
  end

  def each_value
    return __enum(:each_value) unless block_given?

    __hold
    begin
      at = nil
      yield __value(at) while (at = __after(at))
    ensure
      __release
    end
    self
  end

  def select
    return __enum(:select) unless block_given?

    result = __copy
    at = nil
    while (at = result.__after(at))
      result.__drop(at) unless yield result.__key(at), result.__value(at)
    end
    result.__shrink
  end
  alias filter select

  def reject
    return __enum(:reject) unless block_given?

    result = __copy
    at = nil
    while (at = result.__after(at))
      result.__drop(at) if yield result.__key(at), result.__value(at)
    end
    result.__shrink
  end
end
