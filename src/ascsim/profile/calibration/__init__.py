"""Fits the timing model to the times that a device took."""
