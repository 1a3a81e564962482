"""The untrusted search for a backward cone, or for a word of negative weight."""
