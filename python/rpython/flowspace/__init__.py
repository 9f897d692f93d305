"""What programs ask the original about their own functions."""
