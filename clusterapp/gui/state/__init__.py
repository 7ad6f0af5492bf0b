"""The models that the panels share, and the worker that computes for them."""
