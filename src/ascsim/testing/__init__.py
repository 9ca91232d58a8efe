"""Searches for an input on which an operator or a kernel differs from its reference."""
