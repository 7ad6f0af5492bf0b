"""Saving and opening a project: a zip of JSON, Parquet and npy. See docs/project-format.md."""

import os
import re
import zlib
from dataclasses import fields, replace
from pathlib import Path
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
import polars as pl

from clusterapp import activity
from clusterapp.engine.result import Balls, Result
from clusterapp.errors import InputError
from clusterapp.project.archive import Archive, require, typed
from clusterapp.project.project import Project
from clusterapp.project.runs import Run, Settings, engine_parameters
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
            "settings": project.settings and _settings_entry(project.settings),
            "current": project.current,
            "anomaly_fence": project.anomaly_fence,
            "note": project.note,
            "view": dict(project.view),
            "runs": [],
        }
        for index, run in enumerate(project.runs):
            activity.report((index + 1) / (len(project.runs) + 1), "Saving the runs")
            entry = _write_run(archive, f"runs/{index}", run)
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


def _settings_entry(settings: Settings) -> dict[str, Any]:
    return {"algorithm": settings.name, "parameters": settings.parameters.as_dict()}


def _settings_of(entry: Any) -> Settings:
    return Settings.of(entry["algorithm"], entry["parameters"])


def _write_run(archive: Archive, folder: str, run: Run) -> dict[str, Any]:
    result = run.result
    arrays = {name: getattr(result, name) for name in _result_arrays(0, 0, 0)}
    if result.radii is not None:
        arrays["radii"] = result.radii
    if result.balls is not None:
        arrays |= {f"balls/{f.name}": getattr(result.balls, f.name) for f in fields(Balls)}
    arrays |= {f"details/{name}": array for name, array in result.details.items()}
    for name, array in arrays.items():
        archive.write_array(f"{folder}/{name}.npy", array)
    return {
        "preparation": run.prepared.preparation.as_dict(),
        "transform": run.prepared.transform.as_dict(),
        "settings": _settings_entry(run.settings),
        "names": {str(cluster): name for cluster, name in run.names.items()},
        "colors": {str(cluster): color for cluster, color in run.colors.items()},
        "styles": [int(style) for style in run.styles],
        "result": {
            "n_clusters": result.n_clusters,
            "n_iter": int(result.n_iter),
            "sse": float(result.sse),
            "stopped": result.stopped,
            "converged": bool(result.converged),
            "cells": bool(result.cells),
            "notes": list(result.notes),
            "radii": result.radii is not None,
            "balls": result.balls is not None,
            "details": list(result.details),
        },
    }


def _result_arrays(rows: int, width: int, clusters: int) -> dict[str, tuple[type, tuple[int, ...]]]:
    return {
        "labels": (np.int32, (rows,)),
        "distances": (np.float64, (rows,)),
        "centers": (np.float64, (clusters, width)),
        "means": (np.float64, (clusters, width)),
        "sizes": (np.int64, (clusters,)),
    }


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
            prepared[key] = _with_transform(prepare(*key), Transform.from_dict(entry["transform"]))
        runs.append(_read_run(archive, f"runs/{index}", entry, prepared[key]))
    current, fence = manifest["current"], float(manifest["anomaly_fence"])
    require(current is None or 0 <= typed(current, int) < len(runs), "no such current run")
    require(0 <= fence < np.inf, "the fence is out of range")
    return Project(
        table,
        _preparation_of(manifest["preparation"], table),
        None if manifest["settings"] is None else _settings_of(manifest["settings"]),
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
    if preparation.target is not None:
        table.column(preparation.target)
    return preparation


def _with_transform(prepared: Prepared, saved: Transform) -> Prepared:
    """New rows are scaled by the saved figures, which must be those of the table."""
    fresh = prepared.transform
    require(
        (saved.columns, saved.unit) == (fresh.columns, fresh.unit)
        and np.array_equal(saved.log, fresh.log)
        and np.array_equal(saved.fill, fresh.fill)  # type: ignore[arg-type]
        and saved.offset.shape == saved.spread.shape == fresh.spread.shape
        and np.allclose(saved.spread, fresh.spread, 1e-6, 0)
        and np.allclose(saved.offset, fresh.offset, 1e-6, 1e-6 * fresh.spread),
        "a run's scaling does not fit its table",
    )
    return replace(prepared, transform=saved)


def _read_run(archive: Archive, folder: str, entry: Any, prepared: Prepared) -> Run:
    settings = _settings_of(entry["settings"])
    require(not settings.parameters.missing, "a run lacks a parameter")
    result = _read_result(archive, folder, entry["result"], prepared, settings)
    if settings.algorithm.supervised:
        _check_classification(result, prepared)
    names, colors = (
        {int(cluster): typed(text, str) for cluster, text in entry[key].items()}
        for key in ("names", "colors")
    )
    styles = tuple(typed(style, int) for style in entry["styles"])
    require(all(re.fullmatch("#[0-9a-fA-F]{6}", color) for color in colors.values()), "bad colour")
    require(len(styles) in (0, result.n_clusters), "bad styles")
    require(all(0 <= style < 1 << 20 for style in styles), "bad styles")
    require({*names, *colors} <= set(range(result.n_clusters)), "a name is of no cluster")
    return Run(prepared, settings, result, names, colors, styles)


def _read_result(
    archive: Archive, folder: str, entry: Any, prepared: Prepared, settings: Settings
) -> Result:
    def read(name: str, *expected: Any) -> np.ndarray:
        return archive.read_array(f"{folder}/{name}.npy", *expected)

    (rows, width), clusters = prepared.points.shape, typed(entry["n_clusters"], int)
    expected = _result_arrays(rows, width, clusters)
    arrays: dict[str, Any] = {name: read(name, *expected[name]) for name in expected}
    # Kernels index by labels unchecked, so a wrong one must not get past here.
    require(_within(arrays["labels"], clusters), "a label is of no cluster")
    sizes = np.bincount(arrays["labels"] + 1, minlength=clusters + 1)[1:]
    require(sizes.all() and (sizes == arrays["sizes"]).all(), "the sizes do not fit the labels")
    require(np.isfinite([arrays["centers"], arrays["means"]]).all(), "a centre is not finite")
    balls = None
    if entry["balls"]:
        owners = read("balls/clusters", np.int32, (None,))
        require(_within(owners, clusters), "a ball is of no cluster")
        centers = read("balls/centers", np.float64, (len(owners), width))
        balls = Balls(centers, read("balls/radii", np.float64, (len(owners),)), owners)
    require(0 <= (sse := float(entry["sse"])) < np.inf, "J is out of range")
    return Result(
        **arrays,
        algorithm=settings.name,
        parameters=engine_parameters(prepared, settings),
        n_iter=typed(entry["n_iter"], int),
        sse=sse,
        stopped=typed(entry["stopped"], str),
        converged=typed(entry["converged"], bool),
        cells=typed(entry["cells"], bool),
        notes=tuple(typed(note, str) for note in entry["notes"]),
        radii=read("radii", np.float64, (clusters,)) if entry["radii"] else None,
        balls=balls,
        details={name: read(f"details/{name}") for name in entry["details"]},
    )


def _check_classification(result: Result, prepared: Prepared) -> None:
    k, ks, accuracies, predicted = (
        result.details[name] for name in ("k", "ks", "accuracies", "predicted")
    )
    require(
        prepared.classes is not None
        and len(prepared.classes[1]) == result.n_clusters
        and 1 <= int(k) <= len(result.labels)
        and int(k) in ks
        and ks.shape == accuracies.shape == (ks.size,)
        and (np.diff(ks) > 0).all()
        and (predicted.shape, predicted.dtype) == (result.labels.shape, np.int32)
        and _within(predicted, result.n_clusters),
        "a classification does not fit its table",
    )


def _within(labels: np.ndarray, clusters: int) -> bool:
    return bool(labels.min(initial=0) >= -1 and labels.max(initial=-1) < clusters)
