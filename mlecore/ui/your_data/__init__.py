"""The controls and results of the Your data page."""
