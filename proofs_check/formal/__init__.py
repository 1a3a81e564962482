"""The Coq library, and the code that builds and runs the checker which is extracted from it."""
