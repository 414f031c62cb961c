"""The examples, experiments and figures that exist only for a lesson."""
