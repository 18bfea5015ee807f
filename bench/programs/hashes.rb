# Hashes with String, Integer, Symbol and Array keys: counting words, and a breadth-first search of a maze.
SYLLABLES = %w[ka ri mo ne su ta lo vi ze pu an do]

def count_words(count)
  vocabulary = Array.new(20_000) { |n| n.digits(12).map { |digit| SYLLABLES[digit] }.join }
  counts = Hash.new(0)
  seed = 7
  count.times do
    seed = (seed * 48_271) % 2_147_483_647
    counts[vocabulary[seed % (1 + (seed >> 16) % 20_000)]] += 1
  end
  counts
end

def distances(size)
  found = { [0, 0] => 0 }
  queue = [[0, 0]]
  while (cell = queue.shift)
    x, y = cell
    [[x + 1, y], [x, y + 1], [x - 1, y], [x, y - 1]].each do |step|
      next if step.min < 0 || step.max >= size || (step[0] * 7 + step[1] * 13) % 11 == 5 || found.key?(step)

      found[step] = found[cell] + 1
      queue << step
    end
  end
  found
end

def cache_hits(count)
  cache = {}
  stats = { hits: 0, misses: 0 }
  count.times do |turn|
    key = (turn * turn) % 4_099
    entry = cache.delete(key)
    stats[entry ? :hits : :misses] += 1
    cache[key] = entry || { key: key, born: turn }
    cache.shift if cache.size > 1_000
  end
  stats
end

counts = count_words(4_000_000)
maze = distances(500)
puts "words: #{counts.size}, commonest: #{counts.max_by { |_, count| count }.join(" ")}"
puts "cells: #{maze.size}, farthest: #{maze.values.max}", "cache: #{cache_hits(2_000_000)}"
