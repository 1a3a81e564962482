"""Readers and writers of trajectories, strings, logs and bases."""
