"""Nearest neighbours in the window: classes, accuracy, regions and the probe."""
