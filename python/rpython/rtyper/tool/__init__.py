"""Questions for the C compiler."""
