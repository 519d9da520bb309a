# Array's common iterators, as loops that the compiler can inline. Those that CRuby leaves to Enumerable
# go back to it when `each` is overridden, which is when `__items` is nil.
class Array
  def initialize(size = 0, value = nil)
    count = __prepare(size, value, block_given?)
    i = 0
    while i < count
      __put(i, yield(i))
      i += 1
    end
    self
  end

  def each
    return __enum(:each) unless block_given?

    i = 0
    while i < __size
      yield __at(i)
      i += 1
    end
    self
  end

  def each_index
    return __enum(:each_index) unless block_given?

    i = 0
    while i < __size
      yield i
      i += 1
    end
    self
  end

  def reverse_each
    return __enum(:reverse_each) unless block_given?

    i = __size
    while i > 0
      i -= 1
      yield __at(i)
      i = __size if i > __size
    end
    self
  end

  def map
    return __enum(:map) unless block_given?

    result = __sized
    i = 0
    while i < __size
      result.__push(yield(__at(i)))
      i += 1
    end
    result
  end
  alias collect map

  def map!
    return __enum(:map!) unless block_given?

    __check_frozen
    i = 0
    while i < __size
      __put(i, yield(__at(i)))
      i += 1
    end
    self
  end
  alias collect! map!

  def select
    return __enum(:select) unless block_given?

    result = []
    i = 0
    while i < __size
      result.__push(__at(i)) if yield __at(i)
      i += 1
    end
    result
  end
  alias filter select

  def reject
    return __enum(:reject) unless block_given?

    result = []
    i = 0
    while i < __size
      item = __at(i)
      result.__push(item) unless yield item
      i += 1
    end
    result
  end

  def take_while
    return __enum(:take_while) unless block_given?

    i = 0
    i += 1 while i < __size && yield(__at(i))
    __take(i)
  end

  def index(wanted = (by_block = true))
    return __index(wanted) unless by_block
    return __enum(:index) unless block_given?

    i = 0
    while i < __size
      return i if yield __at(i)

      i += 1
    end
    nil
  end
  alias find_index index

  def find(if_none = nil)
    return __enum(:find, *[if_none].compact) unless block_given?

    i = 0
    while i < __size
      item = __at(i)
      return item if yield item

      i += 1
    end
    if_none&.call
  end
  alias detect find

  def count(wanted = (by_block = true))
    return __count(wanted) unless by_block
    return __size unless block_given?

    total = i = 0
    while i < __size
      total += 1 if yield __at(i)
      i += 1
    end
    total
  end

  def any?(pattern = (by_block = true))
    return __any?(pattern) unless by_block
    return __any? unless block_given?

    i = 0
    while i < __size
      return true if yield __at(i)

      i += 1
    end
    false
  end

  def none?(pattern = (by_block = true))
    return !__any?(pattern) unless by_block
    return !__any? unless block_given?

    i = 0
    while i < __size
      return false if yield __at(i)

      i += 1
    end
    true
  end

  def all?(pattern = (by_block = true))
    return __all?(pattern) unless by_block
    return __all? unless block_given?

    i = 0
    while i < __size
      return false unless yield __at(i)

      i += 1
    end
    true
  end

  def sum(total = 0)
    return __sum(total) unless block_given?

    __add_up(total) { |item| yield item }
  end

  alias __each_term each

  def inject(memo = (bare = true), operator = nil)
    return __inject(memo, operator) if operator
    return bare ? __inject : __inject(memo) unless block_given?
    return __through_each(:inject, *(bare ? [] : [memo])) { |*values| yield(*values) } unless __items

    i = 0
    if bare
      memo = __at(0)
      i = 1
    end
    while i < __size
      memo = yield memo, __at(i)
      i += 1
    end
    memo
  end
  alias reduce inject

  def each_with_index
    return __enum(:each_with_index) unless block_given?
    return __through_each(:each_with_index) { |*values| yield(*values) } unless __items

    i = 0
    while i < __size
      yield __at(i), i
      i += 1
    end
    self
  end

  def each_with_object(memo)
    return __enum(:each_with_object, memo) unless block_given?
    return __through_each(:each_with_object, memo) { |*values| yield(*values) } unless __items

    i = 0
    while i < __size
      yield __at(i), memo
      i += 1
    end
    memo
  end

  def flat_map
    return __enum(:flat_map) unless block_given?
    return __through_each(:flat_map) { |*values| yield(*values) } unless __items

    result = __sized
    i = 0
    while i < __size
      result.__push_flat(yield(__at(i)))
      i += 1
    end
    result
  end
  alias collect_concat flat_map

  def filter_map
    return __enum(:filter_map) unless block_given?
    return __through_each(:filter_map) { |*values| yield(*values) } unless __items

    result = []
    i = 0
    while i < __size
      value = yield __at(i)
      result.__push(value) if value
      i += 1
    end
    result
  end

  def partition
    return __enum(:partition) unless block_given?
    return __through_each(:partition) { |*values| yield(*values) } unless __items

    accepted = []
    refused = []
    i = 0
    while i < __size
      item = __at(i)
      (yield(item) ? accepted : refused).__push(item)
      i += 1
    end
    [accepted, refused]
  end

  def group_by
    return __enum(:group_by) unless block_given?
    return __through_each(:group_by) { |*values| yield(*values) } unless __items

    groups = {}
    i = 0
    while i < __size
      item = __at(i)
      groups.__group(yield(item), item)
      i += 1
    end
    groups
  end

  # These three work out the keys here and compare them in C.
  def sort_by
    return __enum(:sort_by) unless block_given?
    return __through_each(:sort_by) { |*values| yield(*values) } unless __items

    items = __sized
    keys = __sized
    while items.__size < __size
      item = __at(items.__size)
      items.__push(item)
      keys.__push(yield(item))
    end
    items.__sort_by_keys(keys)
  end

  def min_by(count = nil)
    return __enum(:min_by, *[count].compact) unless block_given?
    return __through_each(:min_by, count) { |*values| yield(*values) } unless __items

    keys = __sized
    keys.__push(yield(__at(keys.__size))) while keys.__size < __size
    __min_by_keys(keys, count)
  end

  def max_by(count = nil)
    return __enum(:max_by, *[count].compact) unless block_given?
    return __through_each(:max_by, count) { |*values| yield(*values) } unless __items

    keys = __sized
    keys.__push(yield(__at(keys.__size))) while keys.__size < __size
    __max_by_keys(keys, count)
  end
end
