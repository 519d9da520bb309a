module Pricing
  def self.discount=(percent)
    @discount = percent
  end

  def self.total(prices)
    raise ArgumentError, "the basket is empty" if prices.empty?

    prices.map { |price| price * (100 - @discount) }.sum / 100
  end
end
