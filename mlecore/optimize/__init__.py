"""The solver behind every fit, and the teaching methods with their recorded paths."""
