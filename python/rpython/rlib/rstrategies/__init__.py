"""Collections whose storage adapts to what they hold."""
