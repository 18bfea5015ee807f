p File.fnmatch("{a,b}" * 12, "a" * 12, File::FNM_EXTGLOB), File.fnmatch("{a,b{c,d}}e", "bde", File::FNM_EXTGLOB), File.fnmatch("{a,b}", "c", File::FNM_EXTGLOB)
p File.fnmatch("{a,b}" * 60, "a" * 60, File::FNM_EXTGLOB)
