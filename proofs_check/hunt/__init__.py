"""The search for a model that breaks a claim. Floats search, and fractions and balls decide."""
