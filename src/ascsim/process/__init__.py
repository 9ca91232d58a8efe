"""The processes that a command starts, and clearing up after them."""
