"""What programs ask of the original's collectors."""
