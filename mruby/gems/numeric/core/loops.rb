class Numeric
  # `to:` and `by:` arrive as a Hash in the place of an argument.
  def step(limit = nil, stride = 1)
    return __step_sequence([limit, stride], *__step_arguments(limit, stride)) unless block_given?

    if Integer === self && Integer === limit && Integer === stride
      __step_plan(limit, stride) if stride == 0 # Raises.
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
    return __enum(:times) unless block_given?

    i = 0
    while i < self
      yield i
      i += 1
    end
    self
  end

  def upto(limit)
    return __enum(:upto, limit) unless block_given?

    i = self
    while i <= limit
      yield i
      i += 1
    end
    self
  end

  def downto(limit)
    return __enum(:downto, limit) unless block_given?

    i = self
    while i >= limit
      yield i
      i -= 1
    end
    self
  end
end
