%w[PIPE INT WINCH CHLD].each do |signal|
  p [signal, %w[SYSTEM_DEFAULT DEFAULT IGNORE DEFAULT DEFAULT].map { trap(signal, it) }.drop(signal == "INT" ? 1 : 0)]
end
