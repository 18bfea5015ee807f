def show(*events, &block)
  TracePoint.new(*events) do |point|
    next unless point.path == __FILE__
    value = point.return_value.inspect if point.event.end_with?("return")
    puts [point.event, point.lineno, point.defined_class, point.method_id, point.callee_id, value].join(" ").strip
  end.enable(&block)
  puts
end

class Shape
  attr_reader :size
  def plain(a, b = default)
    a + b
  end
  alias other plain
  def default = 2
  def early
    return 1 if default
    2
  end
  def failing = raise("failed")
  def through_block
    [1].each { return it }
  end
  define_method(:made) { |a|
    a
  }
end

shape = Shape.new
show(:call, :return) { shape.plain(1); shape.other(1, 1); shape.early }
show(:call, :return, :raise, :rescue) { shape.failing rescue nil }
show(:call, :return, :b_call, :b_return) { shape.through_block; shape.made(5) }
show(:c_call, :c_return) { "a".upcase; shape.size; 1 + 2 }
show(:class, :end) do
  class Shape
    class << self
      attr_reader :count
    end
  end
end

TracePoint.new(:call) { it.binding.local_variable_set(:a, 40); p it.parameters, it.self.class }.enable { p shape.plain(1, 2) }
TracePoint.new(:line) { p it.lineno }.enable(target: shape.method(:early)) { shape.early; shape.plain(1) }

%i[line call return].each do |event|
  TracePoint.new(event) { raise "from #{event}" }.enable(target: shape.method(:plain)) { shape.plain(1) }
rescue => error
  p error
end

TracePoint.new(:line) { it.return_value rescue p $! }.enable { shape }
TracePoint.new(:script_compiled) { p it.eval_script }.enable { eval("1 + 1") }
