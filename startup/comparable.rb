# Ordering in terms of <=>.
module Comparable
  def <(other) = __order_against(other) < 0
  def <=(other) = __order_against(other) <= 0
  def >(other) = __order_against(other) > 0
  def >=(other) = __order_against(other) >= 0

  def between?(min, max) = __order_against(min) >= 0 && __order_against(max) <= 0

  def clamp(min, max = (one_argument = true))
    min, max = __clamping_bounds(min) if one_argument
    if !Primitive.identical(min, nil) && !Primitive.identical(max, nil)
      order = min <=> max
      order = Primitive.comparable_sign(order, min, max) unless Primitive.is_a(order, Integer)
      raise ArgumentError, "min argument must be less than or equal to max argument" if order > 0
    end
    unless Primitive.identical(min, nil)
      order = __order_against(min)
      return self if order == 0
      return min if order < 0
    end
    Primitive.identical(max, nil) || __order_against(max) <= 0 ? self : max
  end

  private

  # An Integer with the sign of `self <=> other`.
  def __order_against(other)
    order = self <=> other
    Primitive.is_a(order, Integer) ? order : Primitive.comparable_sign(order, self, other)
  end

  def __clamping_bounds(range)
    unless Primitive.is_a(range, Range)
      raise TypeError, "wrong argument type #{Primitive.class_of(range)} (expected Range)"
    end
    raise ArgumentError, "cannot clamp with an exclusive range" if range.exclude_end? && !range.end.nil?

    [range.begin, range.end]
  end
end
