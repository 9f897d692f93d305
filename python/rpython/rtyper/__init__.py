"""Low-level types and operations."""
