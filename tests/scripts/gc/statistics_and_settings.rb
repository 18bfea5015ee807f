before = GC.stat(:total_allocated_objects)
kept = Array.new(500) { Object.new }
p (GC.stat(:total_allocated_objects) - before).between?(kept.size, kept.size + 50)

GC::Profiler.enable
majors = GC.stat[:major_gc_count]
GC.start
p GC.stat(:major_gc_count) > majors, GC.latest_gc_info(:state)
p GC::Profiler.raw_data.any? { it[:GC_FLAGS][:gc_by] == :method }, GC::Profiler.result.lines[1]
GC::Profiler.clear
GC::Profiler.disable
p GC::Profiler.total_time, GC::Profiler.raw_data

GC.measure_total_time = false
time = GC.total_time
GC.start
p GC.total_time == time

count = GC.count
GC.stress = true
kept = Array.new(3) { Object.new }
GC.stress = false
p GC.count >= count + 3, GC.stress

p GC.config(rgengc_allow_full_mark: false)[:rgengc_allow_full_mark], (GC.stat(:unknown) rescue $!)
