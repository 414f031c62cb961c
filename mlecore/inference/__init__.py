"""What follows from a likelihood: fits, intervals, tests, surfaces and simulation."""
