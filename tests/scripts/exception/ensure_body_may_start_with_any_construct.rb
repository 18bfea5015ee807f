# An ensure body runs on a raise whatever it starts with: a rescue, a loop that never repeats, or a jump.
def attempt
  log = []
  yield log
rescue => error
  p [error.class, log]
end

attempt do |log|
  raise IOError
ensure
  (log << :modifier) rescue nil
end

attempt do |log|
  raise IOError
ensure
  begin
    log << :nested
    raise ArgumentError
  rescue ZeroDivisionError
    log << :wrong
  end
end

attempt do |log|
  raise IOError
ensure
  while true
    log << :once
    break
  end
end

attempt do |log|
  raise IOError
ensure
  log << :never while false
  log << :after
end
