"""`msprof`, `msprof op` and `msopprof`: the vendor profiler's command line and files, with predicted figures."""
