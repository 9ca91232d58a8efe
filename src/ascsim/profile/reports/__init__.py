"""Renders a profile. Each format is a module, so that the text summary imports none of the others."""
