# Raising and rescuing, retry, ensure, causes, and catch with throw.
class ValidationError < StandardError
  attr_reader :field

  def initialize(field)
    @field = field
    super("#{field} is not valid")
  end
end
class Unavailable < StandardError; end

class Service
  attr_reader :calls, :closed

  def initialize
    @calls = 0
    @closed = 0
  end

  def fetch(id)
    @calls += 1
    raise Unavailable, "try again" if @calls % 3 == 0

    id * 2
  ensure
    @closed += 1
  end
end

def with_retries(limit)
  attempts = 0
  begin
    attempts += 1
    yield
  rescue Unavailable
    retry if attempts < limit
    raise
  end
end

def quantity(text)
  Integer(text)
rescue ArgumentError
  raise ValidationError, :quantity
end

def descend(depth, &block) = depth == 0 ? block.call : descend(depth - 1, &block) + 1

service = Service.new
inputs = %w[12 7 many 40 3x 5]
prices = {1 => 10, 2 => 25}
total = 0
(ARGV[0] || 300_000).to_i.times do |i|
  total += with_retries(3) { service.fetch(i) }
  begin
    total += descend(i % 8) { quantity(inputs[i % inputs.size]) * prices.fetch(i % 5 % 3) / (i % 7) }
  rescue ValidationError => e
    total += e.message.size + (e.cause ? 1 : 0)
  rescue KeyError, ZeroDivisionError
    total -= 1
  end
  total += catch(:found) { inputs.each { |text| throw :found, text.size if text.size > i % 3 } }
end
puts total, service.calls, service.closed
