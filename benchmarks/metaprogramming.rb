# method_missing, define_method, send, instance_eval and instance variables by name.
class Model
  def self.fields = @fields ||= []

  def self.field(name, default: nil)
    fields << name
    variable = :"@#{name}"
    define_method(name) { instance_variable_get(variable) || default }
    define_method("#{name}=") { |value| instance_variable_set(variable, value) }
    define_method("#{name}?") { !!send(name) }
  end

  def initialize(values) = values.each { |name, value| public_send("#{name}=", value) }
  def to_h = self.class.fields.to_h { |name| [name, send(name)] }
end

class Product < Model
  field :title
  field :price, default: 100
  field :stock, default: 0
end

class Settings
  def initialize = @values = {}

  def method_missing(name, *arguments)
    return @values[name.to_s.chomp("=").to_sym] = arguments.first if name.end_with?("=")

    @values.fetch(name) { super }
  end

  def respond_to_missing?(name, include_private = false) = @values.key?(name) || super
end

class Counting < BasicObject
  attr_reader :calls

  def initialize(target)
    @target = target
    @calls = 0
  end

  def method_missing(name, *arguments, &block)
    @calls += 1
    @target.__send__(name, *arguments, &block)
  end
end

class Markup
  attr_reader :text

  def initialize(&block)
    @text = +""
    instance_eval(&block)
  end

  %w[ul li b].each do |tag|
    define_method(tag) do |content = nil, &block|
      @text << "<#{tag}>#{content}"
      block&.call
      @text << "</#{tag}>"
    end
  end
end

settings = Settings.new
stack = Counting.new([])
total = 0
(ARGV[0] || 170_000).to_i.times do |i|
  product = Product.new(title: "lamp", stock: i % 9)
  product.price += i % 50
  settings.margin = i % 7
  total += product.price * product.stock + product.to_h.size + settings.margin if product.title? && settings.respond_to?(:margin)
  stack.push(i, i + 1)
  total += stack.pop - stack.pop
  total += Markup.new { ul { li(product.title); li { b(product.price) } } }.text.size
end
puts total, stack.calls
