"""The standard library of RPython programs."""
