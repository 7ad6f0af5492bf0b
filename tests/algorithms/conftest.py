import sys
from types import ModuleType

import pytest

from clusterapp import algorithms
from tests.cli.test_manual import blocks


@pytest.fixture(autouse=True)
def boxes(monkeypatch):
    """Registers the sample of the architecture page, which must keep every contract too."""
    module = ModuleType("clusterapp.algorithms.boxes")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    exec(blocks("architecture.md", "python")[0], vars(module))
    monkeypatch.setattr(algorithms, "CLUSTERING", (*algorithms.CLUSTERING, "boxes"))
