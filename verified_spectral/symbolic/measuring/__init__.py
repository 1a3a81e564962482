"""The named quantities of one probabilistic automaton, as intervals.

One implementation serves two purposes. On arrays of floats it is fast, and guides a search. On
arrays of fractions it computes exactly or in balls, and each interval holds the true value.
"""
