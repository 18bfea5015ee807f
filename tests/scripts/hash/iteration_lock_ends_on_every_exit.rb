# A Hash takes new keys again once its last iteration has ended, however it ended, and not before.
def leave(table, how)
  table.each_pair do |key, _|
    break if how == :break
    return if how == :return
    throw :out if how == :throw
    raise IOError if how == :raise
    if how == :nested
      table.each_key { break }
      table[key + 100] = 1
    end
  end
end

def insert_after(how)
  table = { 1 => 1, 2 => 2 }
  error = catch(:out) { leave(table, how) && nil rescue $!.class }
  table[:new] = 3
  [how, error, table.size]
end

5_000.times { insert_after(:none) }
%i[none break return throw raise nested].each { p insert_after(it) }

%i[each_key each_value map any?].each do |name|
  table = { a: 1 }
  table.send(name) { table[:b] = 2 }
  p [name, table]
rescue RuntimeError => e
  p [name, e.message]
end
