class Adler32
  attr_reader :checksum

  def self.of(*parts)
    parts.inject(new) { |sum, part| sum.update(part) }.checksum
  end

  def initialize
    @checksum = 1
  end
end
