# Range's common iterators, in a form that the compiler can inline.
class Range
  def each
    return __enum(:each) unless block_given?

    i = self.begin
    stop = self.end
    return __each { |item| yield item } unless i.is_a?(Integer) && stop.is_a?(Integer)

    stop += 1 unless exclude_end?
    while i < stop
      yield i
      i += 1
    end
    self
  end

  def step(stride = nil)
    return __step(stride) unless block_given?

    i = self.begin
    stop = self.end
    unless i.is_a?(Integer) && stop.is_a?(Integer) && stride.is_a?(Integer) && stride > 0
      return __step(stride) { |item| yield item }
    end

    stop += 1 unless exclude_end?
    while i < stop
      yield i
      i += stride
    end
    self
  end

  def map
    return __enum(:map) unless block_given?

    result = []
    each { |item| result.__push(yield(item)) }
    result
  end
  alias collect map

  def select
    return __enum(:select) unless block_given?

    result = []
    each { |item| result.__push(item) if yield item }
    result
  end
  alias filter select

  def reject
    return super unless block_given?

    result = []
    each { |item| result.__push(item) unless yield item }
    result
  end

  def filter_map
    return super unless block_given?

    result = []
    each { |item| (value = yield item) && result.__push(value) }
    result
  end

  def flat_map
    return super unless block_given?

    result = []
    each { |item| result.__push_flat(yield(item)) }
    result
  end

  def each_with_object(memo)
    return super unless block_given?

    each { |item| yield item, memo }
    memo
  end

  def any?(pattern = (by_block = true))
    return by_block ? super() : super(pattern) unless by_block && block_given?

    found = false
    each { |item| break found = true if yield item }
    found
  end

  def all?(pattern = (by_block = true))
    return by_block ? super() : super(pattern) unless by_block && block_given?

    holds = true
    each { |item| break holds = false unless yield item }
    holds
  end

  def none?(pattern = (by_block = true))
    return by_block ? super() : super(pattern) unless by_block && block_given?

    holds = true
    each { |item| break holds = false if yield item }
    holds
  end

  def find(if_none = (bare = true))
    return bare ? super() : super(if_none) unless bare && block_given?

    found = nil
    each { |item| break found = item if yield item }
    found
  end

  def inject(memo = (bare = true), operator = nil)
    return __inject(memo, operator) if operator
    return bare ? __inject : __inject(memo) unless block_given?

    each do |item|
      memo = bare ? item : yield(memo, item)
      bare = false
    end
    bare ? nil : memo
  end
  alias reduce inject

  def sum(total = 0)
    return __sum(total) unless block_given?

    __add_up(total) { |item| yield item }
  end

  def __each_term = each { |item| yield item }
end
