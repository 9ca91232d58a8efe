"""Turns a run's record into findings at source lines, and findings into text, JSON and SARIF."""
