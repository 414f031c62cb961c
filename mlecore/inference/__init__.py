"""What follows from a likelihood: fits, intervals, tests, checks and simulation. Statistics only."""
