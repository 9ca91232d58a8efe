"""Judges many programs, each in a process and a folder of its own."""
