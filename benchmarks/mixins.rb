# Comparable and Enumerable on classes of the program's own.
class Version
  include Comparable
  attr_reader :major, :minor

  def initialize(major, minor)
    @major = major
    @minor = minor
  end

  def <=>(other) = major == other.major ? minor <=> other.minor : major <=> other.major
  def to_s = "#{major}.#{minor}"
end

class SortedTree
  include Enumerable
  Node = Struct.new(:value, :left, :right)

  def <<(value)
    @root = insert(@root, value)
    self
  end

  def each(&block)
    walk(@root, &block)
    self
  end

  private

  def insert(node, value)
    return Node.new(value) unless node

    if value < node.value
      node.left = insert(node.left, value)
    elsif value > node.value
      node.right = insert(node.right, value)
    end
    node
  end

  def walk(node, &block)
    return unless node

    walk(node.left, &block)
    yield node.value
    walk(node.right, &block)
  end
end

class Countdown
  include Enumerable

  def initialize(from) = @from = from

  def each
    @from.downto(1) { |n| yield n }
  end
end

low = Version.new(3, 0)
high = Version.new(12, 20)
total = 0
newest = nil
(ARGV[0] || 330).to_i.times do |round|
  versions = Array.new(500) { |i| Version.new((i * 31 + round) % 17, i * 101 % 43) }
  tree = versions.inject(SortedTree.new, :<<)
  newest = tree.max
  total += tree.count { |version| version.between?(low, high) } + tree.map(&:minor).sum + tree.first(5).size
  total += tree.select { |version| version >= high }.size + tree.group_by(&:major).size
  total += versions.sort.last.minor + versions.sum { |version| version.clamp(low, high).major }

  numbers = Countdown.new(1000)
  total += numbers.inject { |sum, n| sum + n } + numbers.reject(&:odd?).size + numbers.find { |n| n < 400 }
  total += numbers.each_slice(10).map(&:first).sum + numbers.min_by { |n| n * 7 % 1001 }
  numbers.each_with_index { |n, i| total += n & i }
end
puts total, newest
