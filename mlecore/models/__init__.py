"""A likelihood as observations, a family and predictors, and the solvers that maximise it."""
