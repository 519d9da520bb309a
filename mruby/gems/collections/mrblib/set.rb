class Set
  def each
    return __enum(:each) unless block_given?

    table = __table
    at = nil
    yield table.__key(at) while (at = table.__after(at))
    self
  end
end
