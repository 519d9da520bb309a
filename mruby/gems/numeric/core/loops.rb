class Numeric
  # `to:` and `by:` arrive as a Hash in the place of an argument.
  def step(limit = nil, stride = 1)
    return __step_sequence([limit, stride], *__step_arguments(limit, stride)) unless block_given?

    if Integer === self && Integer === limit && Integer === stride && stride != 0
      i = self
      while stride > 0 ? i <= limit : i >= limit
        yield i
        i += stride
      end
    else
      plan = __step_plan(limit, stride)
      while (number = __step_next(plan))
        yield number
      end
    end
    self
  end
end

class Integer
  def times
    return __counting_enumerator(:times, 1, self) unless block_given?

    i = 0
    while i < self
      yield i
      i += 1
    end
    self
  end

  def upto(limit)
    return __counting_enumerator(:upto, self, limit, limit) unless block_given?

    i = self
    while i <= limit
      yield i
      i += 1
    end
    self
  end

  def downto(limit)
    return __counting_enumerator(:downto, limit, self, limit) unless block_given?

    i = self
    while i >= limit
      yield i
      i -= 1
    end
    self
  end

  def __counting_enumerator(name, low, high, *arguments)
    to_enum(name, *arguments) { low > high ? 0 : low.__step_size(high, 1) }
  end
end
