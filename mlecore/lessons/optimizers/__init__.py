"""All that only pages/7_optimizers.py needs."""
