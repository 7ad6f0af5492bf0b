"""Where the program keeps its log and its copies of unsaved work."""

import os
from pathlib import Path

from PySide6.QtCore import QStandardPaths

HOME_VARIABLE = "CLUSTERAPP_HOME"


def data_folder() -> Path:
    if chosen := os.environ.get(HOME_VARIABLE):
        return Path(chosen)
    place = QStandardPaths.StandardLocation.GenericDataLocation
    return Path(QStandardPaths.writableLocation(place)) / "clusterapp"
