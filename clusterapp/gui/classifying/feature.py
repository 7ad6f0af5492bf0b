"""What this package adds to the window."""

from clusterapp.gui.feature import Feature


class ClassifyingFeature(Feature):
    pass
