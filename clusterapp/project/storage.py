"""Saving and opening a project: a zip of JSON, Parquet and npy. See docs/project-format.md."""

import os
import zlib
from dataclasses import replace
from pathlib import Path
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
import polars as pl

from clusterapp import activity
from clusterapp.errors import InputError
from clusterapp.project.archive import Archive, require, typed
from clusterapp.project.project import Project
from clusterapp.project.stored_runs import (
    read_run,
    settings_entry,
    settings_of,
    with_transform,
    write_run,
)
from clusterapp.project.stored_tables import TableReader, TableWriter
from clusterapp.tables.files import atomic_write
from clusterapp.tables.limits import TooLarge, check_size
from clusterapp.tables.preparation import Preparation, Prepared, Transform, prepare
from clusterapp.tables.table import Table
from clusterapp.version import VERSION

SUFFIX = ".clusterapp"
FORMAT_VERSION = 1

_FORMAT = "clusterapp project"
_MANIFEST = "project.json"
_DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, OSError, RuntimeError, SyntaxError, TokenError),
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError),
    *(pl.exceptions.PolarsError, pl.exceptions.PanicException),
)


def is_project(path: Path | str) -> bool:
    return Path(path).suffix.lower() == SUFFIX


def save_project(project: Project, path: Path | str) -> None:
    """Write the file whole, or leave the one that was there."""
    with atomic_write(path) as temporary, ZipFile(temporary, "w") as file:
        archive = Archive(file)
        tables = TableWriter(archive, _folder(path))
        activity.report(0.0, "Saving the table")
        manifest: dict[str, Any] = {
            "format": _FORMAT,
            "version": FORMAT_VERSION,
            "written_by": VERSION,
            "table": tables.add(project.table),
            "preparation": project.preparation.as_dict(),
            "settings": project.settings and settings_entry(project.settings),
            "current": project.current,
            "anomaly_fence": project.anomaly_fence,
            "note": project.note,
            "view": dict(project.view),
            "runs": [],
        }
        for index, run in enumerate(project.runs):
            activity.report((index + 1) / (len(project.runs) + 1), "Saving the runs")
            entry = write_run(archive, f"runs/{index}", run)
            manifest["runs"].append({"table": tables.add(run.prepared.table), **entry})
        archive.write_json(_MANIFEST, manifest | tables.entries)


def open_project(path: Path | str) -> Project:
    try:
        source = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}.") from error
    try:
        with source, ZipFile(source) as file:
            unpacked = sum(member.file_size for member in file.infolist())
            # Members are saved unpacked, so whatever was saved here can be opened.
            check_size(unpacked=unpacked - os.fstat(source.fileno()).st_size)
            archive = Archive(file)
            manifest = archive.read_json(_MANIFEST)
            require(manifest["format"] == _FORMAT, "it is another kind of file")
            if typed(manifest["version"], int) <= FORMAT_VERSION:
                return _read_project(archive, manifest, _folder(path))
            refusal = "a newer version of clusterapp saved it. Update clusterapp to open it"
    except TooLarge:
        raise
    except MemoryError:
        refusal = "there is not enough memory"
    except _DAMAGE as error:
        detail = " ".join(str(error).split())[:120].rstrip(".")
        detail = f"{detail} is missing" if isinstance(error, KeyError) else detail
        raise InputError(
            f"Cannot open {path}: it is damaged, or is not a clusterapp project ({detail})."
        ) from error
    raise InputError(f"Cannot open {path}: {refusal}.")


def _folder(path: Path | str) -> Path:
    return Path(os.path.realpath(path)).parent


def _read_project(archive: Archive, manifest: Any, folder: Path) -> Project:
    tables = TableReader(archive, manifest, folder)
    activity.report(0.0, "Opening the table")
    table = tables.table(manifest["table"])
    prepared: dict[tuple[Table, Preparation], Prepared] = {}
    runs = []
    for index, entry in enumerate(typed(manifest["runs"], list)):
        activity.report((index + 1) / (len(manifest["runs"]) + 1), "Opening the runs")
        own = tables.table(entry["table"])
        key = own, _preparation_of(entry["preparation"], own)
        if key not in prepared:
            prepared[key] = with_transform(prepare(*key), Transform.from_dict(entry["transform"]))
        runs.append(read_run(archive, f"runs/{index}", entry, prepared[key]))
    current, fence = manifest["current"], float(manifest["anomaly_fence"])
    require(current is None or 0 <= typed(current, int) < len(runs), "no such current run")
    require(0 <= fence < np.inf, "the fence is out of range")
    return Project(
        table,
        _preparation_of(manifest["preparation"], table),
        None if manifest["settings"] is None else settings_of(manifest["settings"]),
        tuple(runs),
        current,
        fence,
        typed(manifest["note"], str),
        typed(manifest["view"], dict),
    )


def _preparation_of(entry: Any, table: Table) -> Preparation:
    preparation = Preparation.from_dict(entry)
    typed(preparation.scale_reason, str)
    for name in (*preparation.columns, *preparation.log):
        table.column(name)
    # Undoing the painting of classes takes their column away.
    return preparation if preparation.target in table.names else replace(preparation, target=None)
