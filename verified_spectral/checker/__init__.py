"""The trusted base: it turns a model and its witnesses into certified numbers.

It uses exact rationals, Arb balls and integer arrays with stated bounds, and imports nothing
else of the project. Start at `certificate.py`; docs/reference/certificate.md is its specification.
"""
