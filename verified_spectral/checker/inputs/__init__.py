"""Strict reading of a certificate's model and query."""
