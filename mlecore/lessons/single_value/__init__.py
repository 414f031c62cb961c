"""All that only pages/1_single_value.py needs."""
