# What an earlier round left in a local is still there for `binding`, although compiled code never made it.
def peek(name, scope) = scope.local_variable_get(name)

def arrays(rounds, look_at)
  index = total = 0
  while index < rounds
    return peek(:pair, send(:binding)) if index == look_at
    if index % 3 == 0
      pair = [index, [index * 0.5, :inner]]
      total += pair[0]
    elsif index % 3 == 1
      pair = [index]
    end
    index += 1
  end
  [total, pair]
end

def lambdas(rounds, look_at)
  index = total = 0
  while index < rounds
    return peek(:step, send(:binding))&.call(1000) if index == look_at
    step = ->(amount) { amount + index }
    total = step.call(total)
    index += 1
  end
  total
end

def aliased(rounds, look_at)
  index = 0
  while index < rounds
    return send(:binding).then { peek(:one, it).equal?(peek(:other, it)) } if index == look_at
    one = [index]
    other = one
    index += 1
  end
end

def unread(rounds, look_at)
  index = 0
  while index < rounds
    return peek(:pair, send(:binding)) if index == look_at
    if index % 3 == 0
      pair = [index, [index * 0.5, :inner]]
    elsif index % 3 == 1
      pair = [index]
    end
    index += 1
  end
end

%i[arrays lambdas aliased unread].each do |name|
  300.times { send(name, 20, -1) }
  p [7, 0, 8, 9].map { send(name, 20, it) }
end
