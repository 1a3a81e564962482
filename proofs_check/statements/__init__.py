"""The claims that ship with the package, by family."""
