"""Audits the docs and examples of a runtime for the places where a newcomer gets stuck."""
