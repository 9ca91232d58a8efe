"""Searches for the fastest correct variant of a program, and calculates tilings."""
