"""The names by which programs speak of the original's type inference."""
