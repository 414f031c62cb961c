"""All that only pages/5_glm.py needs."""
