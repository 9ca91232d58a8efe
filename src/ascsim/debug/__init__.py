"""Explains a value: the steps that made it, and those of them that may have made it wrong."""
