"""All that only pages/4_linear_regression.py needs."""
