"""The PyInstaller recipe. It bundles the clusterapp that is installed, not the checkout."""

import shutil
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules
from PySide6.QtGui import QImageReader
from PySide6.QtCore import QSize

from clusterapp.version import VERSION

HERE = Path(SPECPATH)
ICON = HERE.parent / "resources" / "icons" / "clusterapp.svg"
sys.path.append(SPECPATH)
from notices import write_notices

# Plug-ins that are never used, each of which would bring many libraries with it.
UNUSED_PLUGINS = (
    *("qgtk3", "qpdf", "qtvirtualkeyboard", "qeglfs", "qlinuxfb", "qvnc", "qminimalegl"),
    *("qvkkhrdisplay", "egldeviceintegrations", "plugins/generic"),
)


def without_unused_plugins():
    """Drop them before PyInstaller follows their dependencies."""
    from PyInstaller.utils.hooks.qt import pyside6_library_info as qt

    collect = qt.collect_plugins
    qt.collect_plugins = lambda kind: [
        plugin
        for plugin in collect(kind)
        if not any(name in Path(plugin[0]).as_posix() for name in UNUSED_PLUGINS)
    ]


def icon_picture():
    """PyInstaller makes the ico or the icns from it."""
    reader, picture = QImageReader(str(ICON)), str(Path(workpath) / "clusterapp.png")
    reader.setScaledSize(QSize(1024, 1024))
    if not reader.read().save(picture):
        sys.exit(f"Cannot draw {ICON}: {reader.errorString()}")
    return picture


without_unused_plugins()
icon = icon_picture()
found = Analysis(
    [str(HERE / "start.py")],
    # Algorithms, commands and tabs are imported by name.
    hiddenimports=collect_submodules("clusterapp")
    # Compiled modules import parts of these.
    + collect_submodules("nanoarrow")
    + collect_submodules("pyreadstat"),
    datas=collect_data_files("clusterapp")
    # It reads its version from this source file.
    + collect_data_files("nanoarrow", include_py_files=True, includes=["_static_version.py"]),
    excludes=[
        *("tkinter", "readline", "setuptools", "pyqtgraph.examples", "pyqtgraph.opengl"),
        # Nothing can be installed into a bundle, so it takes the polars that runs without AVX2.
        "_polars_runtime_32",
    ],
)
modules = PYZ(found.pure)


def program(name, console):
    return EXE(
        modules,
        found.scripts,
        exclude_binaries=True,
        name=name,
        console=console,
        icon=None if sys.platform == "linux" else icon,
        upx=False,
    )


# A Windows program either has a console or cannot print, so there are two.
programs = [program("clusterapp", console=sys.platform != "darwin")]
if sys.platform == "win32":
    programs.append(program("clusterappw", console=False))

notices = Path(workpath) / "licenses"
sources = [source for _, source, _ in (*found.pure, *found.binaries, *found.scripts) if source]
write_notices(sources, notices)
in_app = Tree(str(notices), "licenses") if sys.platform == "darwin" else []
folder = COLLECT(*programs, found.binaries, found.datas, in_app, name="clusterapp", upx=False)
shutil.copytree(notices, Path(folder.name) / "licenses")

if sys.platform == "linux":
    for file in (ICON, *(HERE / "linux").iterdir()):
        shutil.copy(file, folder.name)
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="clusterapp.app",
        icon=icon,
        version=VERSION,
        info_plist={"NSHighResolutionCapable": True},
    )
