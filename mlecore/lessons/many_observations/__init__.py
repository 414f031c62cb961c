"""All that only pages/2_many_observations.py needs."""
