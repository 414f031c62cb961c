"""A folder for each lesson, with its examples, charts, scripts and exercises."""
