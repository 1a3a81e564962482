"""The search for a cone whose states form a polytope."""
