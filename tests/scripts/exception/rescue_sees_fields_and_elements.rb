# Writes to fields, elements and globals are neither delayed past a raise nor made early.
class Job
  attr_reader :stage

  def run(list, marks, key)
    @stage = marks[0] = $stage = 1
    list.fetch(key)
    @stage = marks[0] = $stage = 2
    Integer(list[key])
    @stage = marks[0] = $stage = 3
  end
end

def attempt(job, list, key)
  marks = [0]
  job.run(list, marks, key)
rescue IndexError, ArgumentError, TypeError => e
  [e.class, job.stage, marks, $stage]
end

# The division does not change inside the loop, but must raise only on the turn that reaches it.
def late(divisor, turns, reach)
  done = 0
  while done < turns
    100 / divisor if done >= reach
    done += 1
  end
  done
rescue ZeroDivisionError
  [:raised, done]
end

job = Job.new
5_000.times { attempt(job, [1], 0); late(1, 3, 1) }
p attempt(job, [1], 5), attempt(job, ["x"], 0), attempt(job, [nil], 0), attempt(job, [1], :key)
p late(0, 0, 0), late(0, 3, 9), late(0, 9, 4)
