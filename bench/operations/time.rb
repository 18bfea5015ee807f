operation "now", sizes: [10, 1000] do |size|
  measure { Array.new(size) { Time.now }.size }
end

operation "at", sizes: [10, 1000] do |size|
  measure { Array.new(size) { Time.at(1_700_000_000 + it) } }
end

operation "at in a zone", sizes: [10, 1000] do |size|
  measure { Array.new(size) { Time.at(1_700_000_000 + it, in: "+09:00") } }
end

operation "utc of fields", sizes: [10, 1000] do |size|
  measure { Array.new(size) { Time.utc(2024, 1 + it % 12, 15, 12, 30, 0) } }
end

operation "new of fields", sizes: [10, 1000] do |size|
  measure { Array.new(size) { Time.new(2024, 1 + it % 12, 15, 12, 30, 0) } }
end

operation "+ and -", sizes: [10, 1000] do |size|
  times = moments(size)
  measure { times.sum { (it + 3600) - it } }
end

operation "+ of a Float", sizes: [10, 1000] do |size|
  times = moments(size)
  measure { times.map { it + 0.25 } }
end

operation "sort", sizes: [10, 1000] do |size|
  times = moments(size)
  measure { times.sort }
end

operation "fields", sizes: [10, 1000] do |size|
  times = moments(size)
  measure { times.sum { it.year + it.month + it.day + it.hour + it.wday } }
end

operation "to_i and to_f", sizes: [10, 1000] do |size|
  times = moments(size)
  measure { times.map { it.to_f - it.to_i } }
end

operation "getutc and getlocal", sizes: [10, 1000] do |size|
  times = moments(size)
  measure { times.map { it.getutc.getlocal(3600) } }
end

operation "strftime", sizes: [10, 1000] do |size|
  times = moments(size)
  measure { times.map { it.strftime("%Y-%m-%d %H:%M:%S.%L %z") } }
end

operation "iso8601 and inspect", sizes: [10, 1000] do |size|
  times = moments(size)
  measure { times.map { [it.iso8601, it.inspect] } }
end

operation "new of a String", sizes: [10, 1000] do |size|
  texts = moments(size).map(&:inspect)
  measure { texts.map { Time.new(it) } }
end
