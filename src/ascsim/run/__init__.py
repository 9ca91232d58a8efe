"""Runs programs with every check on, and gathers what they report."""
