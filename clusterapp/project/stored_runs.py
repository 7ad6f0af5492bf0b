"""Runs in a project file."""

import re
from dataclasses import fields, replace
from typing import Any

import numpy as np

from clusterapp.engine.result import Balls, Result
from clusterapp.project.archive import Archive, require, typed
from clusterapp.project.runs import Run, Settings, engine_parameters
from clusterapp.tables.preparation import Prepared, Transform


def settings_entry(settings: Settings) -> dict[str, Any]:
    return {"algorithm": settings.name, "parameters": settings.parameters.as_dict()}


def settings_of(entry: Any) -> Settings:
    return Settings.of(entry["algorithm"], entry["parameters"])


def write_run(archive: Archive, folder: str, run: Run) -> dict[str, Any]:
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
        "settings": settings_entry(run.settings),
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


def with_transform(prepared: Prepared, saved: Transform) -> Prepared:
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


def read_run(archive: Archive, folder: str, entry: Any, prepared: Prepared) -> Run:
    settings = settings_of(entry["settings"])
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
    require(not styles or len(styles) >= result.n_clusters, "bad styles")
    require(all(0 <= style < 1 << 20 for style in styles), "bad styles")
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
        columns=prepared.transform.columns,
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
