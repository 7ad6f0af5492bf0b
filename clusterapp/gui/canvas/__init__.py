"""The plot of points, and the tools that act on it."""
