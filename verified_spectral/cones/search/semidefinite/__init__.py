"""The search for a cone whose states are density matrices."""
