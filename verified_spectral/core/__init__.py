"""Words, bases and exact weights: what both the public models and the float loops build on."""
