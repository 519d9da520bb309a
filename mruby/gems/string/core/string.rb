class String
  include Comparable

  def each_char
    return __sized_enum(:each_char, :chars) unless block_given?

    text = __snapshot
    offset = 0
    while (char = text.__char_at(offset))
      offset += char.bytesize
      yield char
    end
    self
  end

  def each_byte
    return __sized_enum(:each_byte, :bytes) unless block_given?

    offset = 0
    while offset < bytesize
      yield getbyte(offset)
      offset += 1
    end
    self
  end

  def __sized_enum(name, list) = to_enum(name) { __send__(list).size }

  def __line_enum(separator, chomp)
    return to_enum(:each_line, separator, chomp: true) if chomp

    separator == "\n" ? to_enum(:each_line) : to_enum(:each_line, separator)
  end
end

class Symbol
  include Comparable
end
