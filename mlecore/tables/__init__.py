"""Reading what users bring, and the bundled data sets."""
