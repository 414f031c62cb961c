"""All that only pages/3_normal_mle.py needs."""
