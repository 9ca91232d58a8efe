"""The typed pass: what libclang finds in a unit, whichever compiler then builds it.

`reader` runs in a process of its own, with the modules that it imports. They keep to what loads quickly.
"""
