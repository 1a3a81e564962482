"""From the Hankel block to the learned model: its rank, σ_n and its predictions."""
