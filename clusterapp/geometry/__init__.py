"""Compiled kernels over arrays of points."""
