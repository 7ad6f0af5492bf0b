"""Cluster analysis: the classical methods, in a window, on the command line and in Python."""
