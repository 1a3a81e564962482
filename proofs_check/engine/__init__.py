"""Claims, and how their evidence becomes a locked verdict."""
