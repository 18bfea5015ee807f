# A jump or raise inside ensure replaces the exit in progress, and a value already computed is not changed by it.
def overridden(how)
  value = 1
  [1, 2].each do |n|
    raise IOError, "first" if how == :swallow || how == :replace
    return value if how == :keep || how == :return
  ensure
    value += 10
    break if how == :swallow
    return :second if how == :return
    raise KeyError, "second" if how == :replace
  end
  value
end

def looped(limit)
  log = []
  i = 0
  while i < 4
    begin
      i += 1
      next if i == limit
      break if i > limit
    ensure
      log << i
    end
    log << :end
  end
  log
end

5_000.times { overridden(:none); looped(9) }
p %i[none keep return swallow].map { overridden(it) }, $!, looped(2)
begin
  overridden(:replace)
rescue KeyError => e
  p e.message, e.cause.message
end
