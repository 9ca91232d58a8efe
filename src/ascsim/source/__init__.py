"""Reading users' files: as text, and as tokens."""
