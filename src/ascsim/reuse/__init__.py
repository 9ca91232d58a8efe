"""When a result may be used again: what it was made from, and whether the machine gave it a fair run."""
