"""The choice of the functions that traces look inside."""
