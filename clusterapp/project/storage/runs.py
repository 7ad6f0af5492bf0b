"""Runs and models in a file."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from clusterapp.analysis.anomalies import Spreads
from clusterapp.arrays import Floats, Labels
from clusterapp.distance import Distance
from clusterapp.engine.models.base import LostModel, Model
from clusterapp.engine.models.neighbours import Neighbours
from clusterapp.engine.problem import Problem
from clusterapp.engine.result import Outcome, Result, conclude
from clusterapp.geometry.linkage import is_linkage
from clusterapp.messages import Message
from clusterapp.project.predictor import Predictor
from clusterapp.project.runs import Run, Settings, engine_parameters, problem_of
from clusterapp.project.storage.archive import Archive, require, typed
from clusterapp.tables.prepared import Prepared
from clusterapp.tables.space import Space


def settings_entry(settings: Settings) -> dict[str, Any]:
    return {"algorithm": settings.name, "parameters": settings.parameters.as_dict()}


def settings_of(entry: Any) -> Settings:
    return Settings.of(entry["algorithm"], entry["parameters"])


@dataclass(frozen=True)
class _Saved:
    """Arrays by name. Kernels index by them unchecked, so a wrong one must not get past here."""

    archive: Archive
    members: Mapping[str, str]
    n_clusters: int
    width: int
    distance: Distance = Distance.EUCLIDEAN
    names: tuple[str, ...] = ()
    problem: Problem | None = None

    def has(self, name: str) -> bool:
        return name in self.members

    def floats(self, name: str, *shape: int | None) -> Floats:
        values = self.archive.read_array(self.members[name], None, shape).astype(np.float64)
        require(np.isfinite(values).all(), f"{name} is not finite")
        return values

    def labels(self, name: str, length: int | None = None) -> Labels:
        labels = self.archive.read_array(self.members[name], np.int32, (length,))
        require(_within(labels, self.n_clusters), "a label is of no cluster")
        return labels


def _within(labels: np.ndarray, clusters: int) -> bool:
    return bool(labels.min(initial=0) >= -1 and labels.max(initial=-1) < clusters)


def _write_arrays(
    archive: Archive, folder: str, arrays: Mapping[str, np.ndarray]
) -> dict[str, str]:
    for name, array in arrays.items():
        archive.write_array(f"{folder}/{name}.npy", array)
    return {name: f"{folder}/{name}.npy" for name in arrays}


def _write_model(archive: Archive, folder: str, model: Model, beside_table: bool) -> dict[str, Any]:
    arrays = _write_arrays(archive, folder, model.arrays(beside_table))
    return {"kind": model.kind, "arrays": arrays}


def _read_model(settings: Settings, kind: str, saved: _Saved) -> Model:
    require(saved.distance in settings.algorithm.distances, "the algorithm has no such distance")
    kinds = {each.kind: each for each in (settings.algorithm.model, LostModel)}
    return kinds[kind].from_arrays(saved)  # type: ignore[arg-type]


def write_run(archive: Archive, folder: str, run: Run) -> dict[str, Any]:
    result = run.result
    return {
        "preparation": run.prepared.preparation.as_dict(),
        "space": run.prepared.space.as_dict(),
        "settings": settings_entry(run.settings),
        "names": {str(cluster): name for cluster, name in run.names.items()},
        "colors": {str(cluster): color for cluster, color in run.colors.items()},
        "styles": [int(style) for style in run.styles],
        "carried_over": run.carried_over,
        **_write_arrays(archive, folder, {"labels": result.labels}),
        "model": _write_model(archive, f"{folder}/model", result.model, beside_table=True),
        "result": {
            "n_clusters": result.n_clusters,
            "n_iter": int(result.n_iter),
            "stopped": result.stopped.as_dict(),
            "converged": bool(result.converged),
            "notes": [note.as_dict() for note in result.notes],
            "details": _write_arrays(archive, f"{folder}/details", result.details),
        },
    }


def read_run(archive: Archive, entry: Any, prepared: Prepared) -> Run:
    settings, carried = settings_of(entry["settings"]), typed(entry["carried_over"], bool)
    require(not settings.parameters.missing, "a run lacks a parameter")
    problem, about = problem_of(prepared), entry["result"]
    (rows, width), clusters = prepared.points.shape, typed(about["n_clusters"], int)
    members = {**entry["model"]["arrays"], "labels": entry["labels"]}
    saved = _Saved(archive, members, clusters, width, problem.distance, problem=problem)
    outcome = Outcome(
        labels=saved.labels("labels", rows),
        model=_read_model(settings, entry["model"]["kind"], saved),
        n_iter=typed(about["n_iter"], int),
        stopped=Message.from_dict(about["stopped"]),
        converged=typed(about["converged"], bool),
        notes=tuple(map(Message.from_dict, about["notes"])),
        details={name: archive.read_array(member) for name, member in about["details"].items()},
    )
    # The row that it started from may have gone.
    parameters = settings.parameters if carried else engine_parameters(prepared, settings)
    result = conclude(settings.name, parameters, problem, outcome)
    require(result.n_clusters == clusters, "a cluster has no rows")
    _check_details(result)
    if isinstance(result.model, Neighbours):
        _check_accuracies(result)
    names, colors = (
        {int(cluster): typed(text, str) for cluster, text in entry[key].items()}
        for key in ("names", "colors")
    )
    styles = tuple(typed(style, int) for style in entry["styles"])
    require(all(re.fullmatch("#[0-9a-fA-F]{6}", color) for color in colors.values()), "bad colour")
    require(not styles or len(styles) >= clusters, "bad styles")
    require(all(0 <= style < 1 << 20 for style in styles), "bad styles")
    return Run(prepared, settings, result, names, colors, styles, carried)


def _check_details(result: Result) -> None:
    rows, details = len(result.labels), result.details
    require(
        result.linkage is None or is_linkage(result.linkage, rows), "a tree does not fit its table"
    )
    if (firmness := details.get(result.model.firmness)) is not None:
        fits = firmness.shape == (rows,) and ((firmness >= 0) & (firmness <= 1)).all()
        require(fits, "the rows' firmness does not fit the table")
    for name in details.keys() & {"log_likelihood", "bic"}:
        require(details[name].shape == () and np.isfinite(details[name]), f"{name} is no number")


def _check_accuracies(result: Result) -> None:
    ks, accuracies, predicted = (result.details[n] for n in ("ks", "accuracies", "predicted"))
    require(
        result.model.arrays(beside_table=True)["k"] in ks
        and ks.shape == accuracies.shape == (ks.size,)
        and (np.diff(ks) > 0).all()
        and (predicted.shape, predicted.dtype) == (result.labels.shape, np.int32)
        and _within(predicted, result.n_clusters),
        "a classification does not fit its table",
    )


def write_predictor(archive: Archive, predictor: Predictor) -> dict[str, Any]:
    spreads = {name: getattr(predictor.spreads, name) for name in ("means", "sizes", "quartiles")}
    return {
        "settings": settings_entry(predictor.settings),
        "space": predictor.space.as_dict(),
        "decimals": dict(predictor.decimals),
        "units": dict(predictor.units),
        "names": list(predictor.names),
        "named": predictor.named,
        "anomaly_fence": predictor.fence,
        "model": _write_model(archive, "model", predictor.model, beside_table=False),
        "spreads": _write_arrays(archive, "spreads", spreads),
    }


def read_predictor(archive: Archive, entry: Any) -> Predictor:
    settings, space = settings_of(entry["settings"]), Space.from_dict(entry["space"])
    names = tuple(typed(name, str) for name in entry["names"])
    clusters, width = len(names), len(space.coordinates)
    saved = _Saved(archive, entry["model"]["arrays"], clusters, width, space.distance, names)
    model = _read_model(settings, entry["model"]["kind"], saved)
    read = _Saved(archive, entry["spreads"], clusters, width).floats
    sizes = read("sizes", clusters).astype(np.int64)
    spreads = Spreads(read("means", clusters, width), sizes, read("quartiles", clusters, 2), model)
    decimals = {typed(name, str): mark for name, mark in entry["decimals"].items()}
    require(set(decimals.values()) <= {".", ","}, "unknown decimal mark")
    fence = float(entry["anomaly_fence"])
    require((sizes > 0).all() and 0 <= fence < np.inf, "a size or the fence is out of range")
    units = {
        name: tuple(typed(unit, str) for unit in each)
        for name, each in entry.get("units", {}).items()
    }
    named = typed(entry["named"], bool)
    return Predictor(settings, space, decimals, spreads, names, named, fence, units=units)
