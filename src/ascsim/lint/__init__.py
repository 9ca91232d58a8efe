"""Finds faults without running: it follows each kernel's source with unknown inputs."""
