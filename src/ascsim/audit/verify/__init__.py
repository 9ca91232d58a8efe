"""The verification package: a program that proves an audit by being built and run."""
