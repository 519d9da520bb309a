module Kernel
  # `sum` with a block, over `__each_term`. The sum is in `total` while it is an Integer, then in `sum` and
  # `error` while it is a Float, and from the first term that fits neither, in `rest`.
  def __add_up(total)
    rest = nil
    floating = false
    sum = error = 0.0
    __each_term do |item|
      term = yield item
      if rest
        rest.__add_term(term)
      elsif Float === term && (floating || Integer === total || Float === total)
        sum = total.to_f unless floating
        floating = true
        error += sum.__rounding_error(term)
        sum += term
      elsif floating
        rest = [sum, error].__add_term(term)
      elsif Integer === term && Integer === total
        total += term
      else
        rest = [total].__add_term(term)
      end
    end
    return rest.__total if rest
    return total unless floating

    error == 0.0 ? sum : sum + error
  end
end
