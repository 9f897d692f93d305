"""What a target sees of the build."""
