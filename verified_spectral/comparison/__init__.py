"""Whether two models are the same process, and how fast data tell them apart."""
