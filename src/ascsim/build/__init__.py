"""Turns Ascend C source into a program: preprocess, rewrite by tokens, compile, link, and cache by content."""
