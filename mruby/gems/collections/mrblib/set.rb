class Set
  def each
    return __enum(:each) unless block_given?

    table = __table.__hold
    begin
      at = nil
      yield table.__key(at) while (at = table.__after(at))
    ensure
      table.__release
    end
    self
  end
end
