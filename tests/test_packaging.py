import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))


def test_the_wheel_lists_every_package():
    """An editable install finds an unlisted package, so no other test would notice."""
    folders = {path.parent.relative_to(ROOT) for path in (ROOT / "clusterapp").rglob("*.py")}
    wanted = {".".join(folder.parts) for folder in folders} | {"clusterapp.resources"}
    assert set(SETTINGS["tool"]["setuptools"]["packages"]) == wanted


def test_every_requirement_is_pinned():
    project = SETTINGS["project"]
    extras = project["optional-dependencies"]
    requirements = [*project["dependencies"], *extras["test"], *extras["bundle"]]
    pins = (ROOT / "packaging" / "constraints.txt").read_text(encoding="utf-8")
    names = {re.match(r"[\w-]+", requirement)[0].lower() for requirement in requirements}
    assert names <= set(re.findall(r"^([\w-]+)==", pins, re.MULTILINE))
