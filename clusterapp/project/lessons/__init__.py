"""Examples, generated points and the reference of the algorithms."""
