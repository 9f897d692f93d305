"""Trees of options, for the build and for a target's own use."""
