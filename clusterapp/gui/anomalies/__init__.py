"""The anomalies of the current result: list, marks and fence."""
