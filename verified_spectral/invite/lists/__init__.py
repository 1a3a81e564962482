"""Files of lists of words."""
