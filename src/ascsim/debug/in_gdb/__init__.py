"""What runs inside gdb, in gdb's own Python. It can import nothing but `gdb` and the standard library.

`ascsim/run/debugger.py` loads this folder as a package of its own, and calls `start.py`.
"""
