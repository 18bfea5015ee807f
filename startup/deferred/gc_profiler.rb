module GC::Profiler
  class << self
    def enabled? = Primitive.gc_profiling
    def clear = Primitive.gc_clear_profile
    def total_time = Primitive.gc_profile.sum(0.0) { it[1] }

    def enable
      Primitive.gc_profiling(true)
      nil
    end

    def disable
      Primitive.gc_profiling(false)
      nil
    end

    def raw_data
      keys = %i[GC_FLAGS GC_TIME GC_INVOKE_TIME HEAP_USE_SIZE HEAP_TOTAL_SIZE HEAP_TOTAL_OBJECTS]
      Primitive.gc_profile.map { keys.zip(it).to_h } if enabled?
    end

    def result
      rows = Primitive.gc_profile.map.with_index(1) do |(_, pause, start, *sizes), index|
        format("%5d %19.3f %20d %20d %20d %30.20f\n", index, start, *sizes, pause * 1000)
      end
      return "" if rows.empty? || !enabled?
      titles = ["Index", "Invoke Time(sec)", "Use Size(byte)", "Total Size(byte)", "Total Object", "GC Time(ms)"]
      format("GC %d invokes.\n%5s %19s %20s %20s %20s %30s\n", GC.count, *titles) + rows.join
    end

    def report(output = $stdout)
      output.write(result)
      nil
    end
  end
end
