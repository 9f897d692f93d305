"""Tools for the C that a program brings."""
