"""Custom-operator projects: their host code, their kernels and their packages."""
