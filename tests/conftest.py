import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# Also for the programs that tests start: nothing may reach the user's own profile.
_home = tempfile.TemporaryDirectory(prefix="clusterapp-tests-", ignore_cleanup_errors=True)
os.environ["CLUSTERAPP_HOME"] = _home.name
if os.environ.get("CLUSTERAPP_LANGUAGE") == "pseudo":
    from tests.language import interpreter

    interpreter.install(_home.name)
else:
    os.environ["CLUSTERAPP_LANGUAGE"] = "en"


def pytest_unconfigure():
    _home.cleanup()


settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder
