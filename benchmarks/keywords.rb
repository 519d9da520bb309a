# Keyword arguments: required, optional, gathered, splatted and passed on.
class Request
  attr_reader :path, :verb, :timeout, :headers

  def initialize(path:, verb: :get, timeout: 30, **headers)
    @path = path
    @verb = verb
    @timeout = timeout
    @headers = headers
  end

  def weight = path.size + timeout + headers.size + (verb == :get ? 0 : 5)
end

class Client
  DEFAULTS = {accept: "json", timeout: 10}.freeze

  def get(path, **options) = request(path:, **DEFAULTS, **options)
  def post(path, body: nil, **options) = request(path:, verb: :post, length: body&.size, **options)

  private

  def request(...) = Request.new(...)
end

def price(amount, quantity: 1, discount: 0, tax: 20) = amount * quantity * (100 - discount) * (100 + tax) / 10_000
def backoff(attempt:, base: 2, limit: base * 50) = [base * attempt, limit].min

client = Client.new
total = 0
(ARGV[0] || 700_000).to_i.times do |i|
  total += price(i % 100) + price(i % 50, quantity: 3) + price(250, tax: 5, discount: i % 30)
  total += backoff(attempt: i % 70) + backoff(base: 3, attempt: i % 9)
  total += client.get("/users", timeout: i % 5).weight + client.post("/orders", body: "{}", trace: i).weight
end
puts total
