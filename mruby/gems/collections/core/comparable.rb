# In Ruby, so that the compiler can inline `<=>` along with these.
module Comparable
  def <(other) = __order(other) < 0
  def <=(other) = __order(other) <= 0
  def >(other) = __order(other) > 0
  def >=(other) = __order(other) >= 0

  def __order(other)
    order = self <=> other
    Integer === order ? order : __sign(order, other)
  end
end
