"""The search for a cone whose states form an ellipsoid."""
