"""Choosing, judging and explaining a result, and the history of runs."""
