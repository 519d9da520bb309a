# What a game's engine asks of its scripts. Host's methods are C.
class Monster
  attr_reader :health

  def initialize(name)
    @name = name
    @health = 100
    @position = 0.0
  end

  def update(seconds) = @position = Host.clamp(@position + seconds * Host.roll(6), 0.0, 500.0)

  def hit(kind, damage)
    @health -= kind == :fire ? damage * 2 : damage
    return if @health > 0

    Host.log("#{@name} fell at #{@position.round}")
    @health = 100
  end
end
