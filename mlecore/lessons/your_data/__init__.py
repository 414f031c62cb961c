"""What the Your data page works out about a visitor's table."""
