"""Learning an environment from a log of observations and actions."""
