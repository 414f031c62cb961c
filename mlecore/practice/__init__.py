"""Exercises that compute their own answers and recognise the usual mistakes. docs/practice.md describes them."""
