"""A fit as tables and sentences."""
