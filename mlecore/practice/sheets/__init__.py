"""The exercises, a few to a file."""
