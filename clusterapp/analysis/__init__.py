"""Choosing parameters, and judging and explaining results."""
