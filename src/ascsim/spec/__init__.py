"""The data tables: chips, real API, error codes and rules."""
