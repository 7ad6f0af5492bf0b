"""Saving and opening a project or a model: a zip of JSON, Parquet and npy."""

import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tokenize import TokenError
from typing import Any, TypeVar
from zipfile import BadZipFile, ZipFile

import numpy as np
import polars as pl

from clusterapp import activity
from clusterapp.errors import InputError
from clusterapp.messages import tr
from clusterapp.project.predictor import Predictor
from clusterapp.project.project import Project
from clusterapp.project.storage import format1, format2
from clusterapp.project.storage.archive import Archive, require, typed
from clusterapp.project.storage.carrying import carried_over
from clusterapp.project.storage.runs import (
    read_predictor,
    read_run,
    settings_entry,
    settings_of,
    write_predictor,
    write_run,
)
from clusterapp.project.storage.tables import TableReader, TableWriter
from clusterapp.tables.limits import TooLarge, check_size
from clusterapp.tables.preparation import Preparation
from clusterapp.tables.prepared import Prepared, prepare
from clusterapp.tables.space import Space
from clusterapp.tables.table import Table
from clusterapp.tables.writing.atomic import atomic_write
from clusterapp.version import VERSION

SUFFIX = ".clusterapp"
FORMAT_VERSION = 3

_FORMAT = "clusterapp project"  # untranslated
_MANIFEST = "project.json"
_DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, OSError, RuntimeError, SyntaxError, TokenError),
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError),
    *(pl.exceptions.PolarsError, pl.exceptions.PanicException),
)
Content = TypeVar("Content")


class OnlyAModel(InputError):
    """The file holds a model and no table, so all that it can do is assign new rows."""


def is_project(path: Path | str) -> bool:
    return Path(path).suffix.lower() == SUFFIX


def save_project(project: Project, path: Path | str) -> None:
    """Write the file whole, or leave the one that was there. It gets no cell but the table's."""
    with _writing(path) as (archive, manifest):
        tables = TableWriter(archive, _folder(path))
        activity.report(0.0, tr("Saving the table"))
        manifest |= {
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
            activity.report((index + 1) / (len(project.runs) + 1), tr("Saving the runs"))
            if (kept := carried_over(run, project.table)) is not None:
                entry = write_run(archive, f"runs/{len(manifest['runs'])}", kept)
                manifest["runs"].append({"table": tables.add(kept.prepared.table), **entry})
            if index == project.current:
                manifest["current"] = None if kept is None else len(manifest["runs"]) - 1
        manifest |= tables.entries


def save_model(predictor: Predictor, path: Path | str) -> None:
    with _writing(path) as (archive, manifest):
        manifest["predictor"] = write_predictor(archive, predictor)


def open_project(path: Path | str) -> Project:
    if isinstance(opened := open_saved(path), Project):
        return opened
    raise OnlyAModel(
        tr(
            "{path} holds a model and no table. Apply it to a file, as with clusterapp apply.",
            path=path,
        )
    )


def open_saved(path: Path | str) -> Project | Predictor:
    def read(archive: Archive, manifest: Any) -> Project | Predictor:
        if "predictor" in manifest:
            return read_predictor(archive, manifest["predictor"])
        if manifest["version"] == 1:
            manifest = format1.upgraded(manifest)
        if manifest["version"] <= 2:
            manifest = format2.upgraded(manifest)
        return _read_project(archive, manifest, _folder(path))

    return _reading(path, read)


@contextmanager
def _writing(path: Path | str) -> Iterator[tuple[Archive, dict[str, Any]]]:
    with atomic_write(path) as temporary, ZipFile(temporary, "w") as file:
        archive = Archive(file)
        manifest = {"format": _FORMAT, "version": FORMAT_VERSION, "written_by": VERSION}
        yield archive, manifest
        archive.write_json(_MANIFEST, manifest)


def _reading(path: Path | str, read: Callable[[Archive, Any], Content]) -> Content:
    try:
        source = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        cause = error.strerror
        raise InputError(tr("Cannot open {path}: {cause}.", path=path, cause=cause)) from error
    try:
        with source, ZipFile(source) as file:
            unpacked = sum(member.file_size for member in file.infolist())
            # Members are saved unpacked, so whatever was saved here can be opened.
            check_size(unpacked=unpacked - os.fstat(source.fileno()).st_size)
            archive = Archive(file)
            manifest = archive.read_json(_MANIFEST)
            require(manifest["format"] == _FORMAT, "it is another kind of file")
            if typed(manifest["version"], int) <= FORMAT_VERSION:
                return read(archive, manifest)
    except TooLarge:
        raise
    except MemoryError:
        raise InputError(tr("Cannot open {path}: there is not enough memory.", path=path)) from None
    except _DAMAGE as error:
        detail = " ".join(str(error).split())[:120].rstrip(".")
        detail = f"no {detail}" if isinstance(error, KeyError) else detail
        raise InputError(
            tr(
                "Cannot open {path}: it is damaged, or is not a clusterapp project ({detail}).",
                path=path,
                detail=detail,
            )
        ) from error
    raise InputError(
        tr(
            "Cannot open {path}: a newer version of clusterapp saved it. Update clusterapp to open"
            " it.",
            path=path,
        )
    )


def _folder(path: Path | str) -> Path:
    return Path(os.path.realpath(path)).parent


def _read_project(archive: Archive, manifest: Any, folder: Path) -> Project:
    reader = TableReader(archive, manifest, folder)
    activity.report(0.0, tr("Opening the table"))
    tables = [reader.table(place) for place in range(len(typed(manifest["tables"], list)))]
    if manifest["version"] == 1:
        tables = format1.with_row_ids(tables, manifest["table"])
    if manifest["version"] <= 2:
        entries = manifest, *manifest["runs"]
        used = (name for entry in entries for name in entry["preparation"]["columns"])
        tables = format2.with_roles(tables, manifest["table"], used)
    table = tables[manifest["table"]]
    prepared: dict[tuple[Table, Preparation, str], Prepared] = {}
    runs = []
    for index, entry in enumerate(typed(manifest["runs"], list)):
        activity.report((index + 1) / (len(manifest["runs"]) + 1), tr("Opening the runs"))
        own = tables[entry["table"]]
        key = own, _preparation_of(entry["preparation"], own), repr(entry["space"])
        if key not in prepared:
            # The saved figures, as another build of NumPy may differ from them in the last digit.
            space = Space.from_dict(entry["space"])
            require(space.columns == key[1].columns, "a run's scaling does not fit its table")
            prepared[key] = prepare(own, key[1], space)
        runs.append(read_run(archive, entry, prepared[key]))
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
    for name in (*preparation.columns, *preparation.log):
        table.column(name)
    # Undoing the painting of classes takes their column away.
    return preparation if preparation.target in table.names else replace(preparation, target=None)
