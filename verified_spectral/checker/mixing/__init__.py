"""That a model is a stochastic process, and how fast it forgets its start."""
