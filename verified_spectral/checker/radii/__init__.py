"""The table of radii, a file for each, and the quantities that they share."""
