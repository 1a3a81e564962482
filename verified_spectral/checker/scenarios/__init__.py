"""A file for each way in which data arise. Each prepares the inputs of the radii."""
