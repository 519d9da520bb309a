# Hashes and Sets keyed by Integers, Floats, Symbols, Strings, Arrays, Structs, objects and identity.
Cell = Struct.new(:row, :column)

class Account
  attr_reader :bank, :number

  def initialize(bank, number)
    @bank = bank
    @number = number
  end

  def hash = [bank, number].hash
  def eql?(other) = other.is_a?(Account) && bank == other.bank && number == other.number
end

def exercise(keys, table = {})
  keys.each_with_index { |key, i| table[key] = table.fetch(key, 0) + i }
  found = keys.count { |key| table.key?(key) }
  keys.each_slice(3) { |first, *| table.delete(first) }
  table.each { |_key, value| found += value & 1 }
  found + keys.sum { |key| table[key] || 0 } + Set.new(keys).size
end

numbers = Array.new(6000) { |i| i * 7919 % 4001 }
kinds = {
  integer: numbers.map { |n| n * 1024 },
  float: numbers.map { |n| n / 8.0 },
  symbol: numbers.map { |n| :"name#{n}" },
  string: numbers.map { |n| "customer/#{n}/orders" },
  array: numbers.map { |n| n.divmod(64) },
  struct: numbers.map { |n| Cell.new(*n.divmod(64)) },
  object: numbers.map { |n| Account.new(n.even? ? :north : :south, n) },
}

totals = Hash.new(0)
(ARGV[0] || 28).to_i.times do
  kinds.each { |kind, keys| totals[kind] += exercise(keys) }
  totals[:identity] += exercise(kinds[:string], {}.compare_by_identity)
end
p totals
