"""A stand-in for the vendor's toolkit: its directory, its compiler's command line and its CMake packages."""
