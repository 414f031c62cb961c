"""All that only pages/6_uncertainty.py needs."""
