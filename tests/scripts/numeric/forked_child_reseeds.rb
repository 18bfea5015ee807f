srand(1)
Process.wait(fork { exit!(Random.seed == 1 ? 1 : 0) })
p $?.exitstatus, Random.seed
