class Greeter
  def initialize(greeting)
    @greeting = greeting
  end

  def greet(name)
    raise ArgumentError, "a name is needed" if name.empty?

    "#{@greeting}, #{name.capitalize}!"
  end
end
