"""Gathers the licence notices of whatever a bundle holds."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib.metadata import distributions
from pathlib import Path

_NOTICE = re.compile(r"licen[sc]e|copying|notice|authors|-info/metadata$", re.IGNORECASE)


def write_notices(bundled: Iterable[str], folder: Path) -> None:
    """`bundled` are the paths of the files on the build machine."""
    files = {Path(name).resolve() for name in bundled}
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(Path(__file__).parent / "third-party", folder)
    for package in distributions():
        own = {Path(str(file.locate())).resolve(): file for file in package.files or ()}
        if package.name != "clusterapp" and files & own.keys():
            files -= own.keys()
            for path, file in own.items():
                if _NOTICE.search(file.as_posix()) and path.suffix not in (".py", ".pyc"):
                    _copy(path, folder / package.name / "-".join(file.parts[1:]))
    homes = Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)
    python = next(text for home in homes if (text := home / "LICENSE.txt").exists())
    _copy(python, folder / "Python" / python.name)
    if shutil.which("dpkg-query"):
        _write_debian_notices({file.name for file in files if ".so" in file.suffixes}, folder)


def _write_debian_notices(libraries: set[str], folder: Path) -> None:
    # By name, as dpkg may know a file in /usr/lib as one in /lib.
    command = ["dpkg-query", "--search", *(f"*/{name}" for name in libraries)]
    owners = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    for package in set(re.findall(r"^([\w.+-]+):", owners, re.MULTILINE)):
        if (notice := Path("/usr/share/doc", package, "copyright")).exists():
            _copy(notice, folder / "system" / package / notice.name)
    shutil.copytree("/usr/share/common-licenses", folder / "system" / "common-licenses")


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
