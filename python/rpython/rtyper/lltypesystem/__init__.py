"""C's types, raw memory and machine operations."""
