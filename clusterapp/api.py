"""The Python interface. The package offers each of these under its own name.

`points` is a (rows, columns) array or data frame, taken unscaled, or what `prepare` returns.
`distance` may be given with an algorithm's parameters.
Rows and clusters are counted from 0, and -1 means no cluster.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from clusterapp import algorithms
from clusterapp.analysis import anomalies as _anomalies
from clusterapp.analysis import classification, scores
from clusterapp.analysis import profiles as _profiles
from clusterapp.analysis import stability as _stability
from clusterapp.analysis import sweep as _sweep
from clusterapp.analysis import verdict as _verdict
from clusterapp.analysis.auto import choose
from clusterapp.analysis.cluster_count import find_clusters
from clusterapp.analysis.suggest import suggest
from clusterapp.arrays import Floats, Labels
from clusterapp.distance import Distance
from clusterapp.engine.algorithm import Algorithm
from clusterapp.engine.inputs import is_prepared, is_table
from clusterapp.engine.parameters import Parameters
from clusterapp.engine.problem import Problem, as_points
from clusterapp.engine.result import Result
from clusterapp.engine.runner import solve, walk
from clusterapp.engine.steps import Step
from clusterapp.errors import InputError
from clusterapp.geometry.totals import cluster_totals, means_of
from clusterapp.messages import tr
from clusterapp.runtime import load_polars

if TYPE_CHECKING:
    from clusterapp.project.project import Project
    from clusterapp.tables.prepared import Prepared
    from clusterapp.tables.table import Table


def cluster(points: Any, algorithm: str = "kmeans", **parameters: Any) -> Result:
    """Run an algorithm, or with "auto" the one that suits the points best.

    A parameter that is left out is suggested from the data.
    """
    found, problem, given = _task(points, algorithm, parameters, automatic=True)
    return solve(found, problem, suggest(found, problem, given))


def steps(points: Any, algorithm: str = "kmeans", **parameters: Any) -> Iterator[Step]:
    """Each decision of a run in turn. The last step holds the result."""
    found, problem, given = _task(points, algorithm, parameters, automatic=True, classifying=True)
    return walk(found, problem, suggest(found, problem, given))


def find_k(points: Any, algorithm: str, clusters: int, **parameters: Any) -> Result:
    """A run whose main parameter was searched for until it gave that many clusters."""
    found = find_clusters(*_task(points, algorithm, parameters), clusters)
    if found.result is None:
        raise InputError(found.message)
    return found.result


def sweep(
    points: Any,
    algorithm: str = "kmeans",
    vary: str | None = None,
    values: Sequence[float] | None = None,
    **parameters: Any,
) -> _sweep.Sweep:
    """One run for each of the `values` of parameter `vary`; both have sensible defaults."""
    found, problem, given = _task(points, algorithm, parameters)
    if values is not None and np.ndim(values) != 1:
        raise InputError(
            tr("The values must be a list or a range of numbers, not {values!r}.", values=values)
        )
    return _sweep.sweep(found, problem, given, vary or found.main_parameter, values)


def silhouette(points: Any, labels: Any, distance: str | None = None) -> Floats:
    """Each row's exact silhouette; NaN for a row in no cluster."""
    problem = _problem(points, distance)
    checked = _labels(labels, len(problem.points))
    return scores.silhouette(problem.points, checked, problem.distance.norm)


def adjusted_rand(first: Any, second: Any) -> float:
    """How well two labellings agree: 1 for the same grouping, and about 0 for chance."""
    return scores.adjusted_rand(_labels(first), _labels(second))


def verdict(points: Any, labels: Any, distance: str | None = None) -> _verdict.Verdict:
    """Whether the density drops between the clusters by more than chance."""
    problem = _problem(points, distance)
    checked = _labels(labels, len(problem.points))
    return _verdict.verdict(problem.points, checked, problem.distance.norm)


def stability(
    points: Any, result: Result, resamples: int = 20, seed: int = 0
) -> _stability.Stability:
    """How well each cluster comes back when the run is repeated on resamples."""
    problem = _problem_behind(points, result)
    return _stability.stability(algorithms.find(result.algorithm), problem, result, resamples, seed)


def profiles(points: Any, labels: Any) -> _profiles.Profiles:
    """Each cluster's size, means and spreads, and what sets it apart."""
    problem = _problem(points)
    checked = _labels(labels, len(problem.points))
    if is_prepared(points):
        return _profiles.table_profiles(points, checked)
    return _profiles.profiles(problem.points, checked, problem.columns)


def anomalies(points: Any, result: Result, fence: float = _anomalies.FENCE) -> _anomalies.Anomalies:
    """Score each row by its distance from the large clusters; above 1 is an anomaly."""
    points = _by_distance(points, _distance_of(result)) if is_prepared(points) else points
    clustered = _problem_behind(points, result).points
    spreads = _anomalies.Spreads.of(clustered, result)
    return spreads.score(points.uncapped if is_prepared(points) else clustered, fence)


def classify(
    points: Any, classes: Any = None, k: int | None = None, distance: str | None = None
) -> classification.Classifier:
    """Learn k nearest neighbours from the rows that have a class (not None, NaN, "" or masked).

    `classes` may be a clustering result, and is left out after `prepare(..., target=...)`.
    """
    problem = _problem(points, distance)
    if classes is not None:
        return classification.classify(problem, classes, k)
    knn = algorithms.find("knn")
    return classification.Classifier.of(solve(knn, problem, knn.parameters.build({"k": k})))


def read_table(path: Path | str, **options: Any) -> "Table":
    """Options: sheet, separator, decimal, encoding, header_row, kinds and the two keep flags."""
    load_polars()
    from clusterapp.tables.reading import opening

    known = [each.name for each in fields(opening.ReadOptions)]
    if unknown := [name for name in options if name not in known]:
        raise InputError(
            tr(
                "There is no option {name!r}. Use: {options}.",
                name=unknown[0],
                options=", ".join(known),
            )
        )
    return opening.read_table(_path(path), opening.ReadOptions(**options))


def prepare(
    table: Any,
    columns: Iterable[str] | None = None,
    scale: str = "auto",
    missing: str = "fill",
    log: Iterable[str] | None = None,
    target: str | None = None,
    *,
    roles: Mapping[str, str] | None = None,
    orders: Mapping[str, Iterable[str]] | None = None,
    weights: Mapping[str, float] | None = None,
    missing_codes: Any = None,
    wild: str = "auto",
    distance: str = "euclidean",
) -> "Prepared":
    """The points of a table or a data frame, as the window and the command line would make them."""
    load_polars()
    from clusterapp.tables import choosing, prepared
    from clusterapp.tables.reading.frames import is_frame, table_of

    if not (is_frame(table) or is_table(table)):
        raise InputError(
            tr("prepare takes a data frame, or a table from read_table. Arrays need no preparing.")
        )
    table = table if is_table(table) else table_of(table)
    logged = None if log is None else [] if _is_none(log) else _names(log)
    chosen = choosing.choose_preparation(
        table,
        None if columns is None else _names(columns),
        scale,
        missing,
        logged,
        target,
        roles=roles,
        orders=orders,
        weights=weights,
        missing_codes=() if _is_none(missing_codes) else missing_codes,
        wild=wild,
        distance=distance,
    )
    chosen.check_named(logged or (), weights or ())
    return prepared.prepare(table, chosen)


def _is_none(given: Any) -> bool:
    return isinstance(given, str) and given == "none"


def _names(given: Iterable[Any]) -> list[str]:
    return [given] if isinstance(given, str) else list(map(str, given))


def open_project(path: Path | str) -> "Project":
    """A saved project: its `table`, and its `runs`, each with a `result`."""
    load_polars()
    from clusterapp.project.storage import files as storage

    return storage.open_project(_path(path))


def _path(path: Any) -> Path:
    if not isinstance(path, str | PathLike):
        raise InputError(tr("Give the path of a file, not a {kind}.", kind=type(path).__name__))
    return Path(path)


def _problem(points: Any, distance: str | Distance | None = None) -> Problem:
    """With no `distance`, what was prepared keeps its own."""
    wanted = None if distance is None else Distance.named(distance)
    if is_prepared(points):
        from clusterapp.project.runs import problem_of

        return problem_of(_by_distance(points, wanted))
    if is_table(points):
        raise InputError(tr("Choose and scale a table's columns first: clusterapp.prepare(table)."))
    plain, names = as_points(points), tuple(map(str, getattr(points, "columns", ())))
    if wanted not in (Distance.COSINE, Distance.MAHALANOBIS):
        return Problem(plain, columns=names, distance=wanted or Distance.EUCLIDEAN)
    load_polars()
    from clusterapp.tables.fitting import space_of_points

    space = space_of_points(plain, names, wanted)
    return Problem(as_points(space.forward(plain)), None, names, space, distance=wanted)


def _by_distance(prepared: "Prepared", distance: Distance | None) -> "Prepared":
    if distance in (None, prepared.preparation.distance):
        return prepared
    from clusterapp.tables.choosing import choose_preparation
    from clusterapp.tables.prepared import prepare

    options: Any = prepared.preparation.options | {"distance": distance}
    return prepare(prepared.table, choose_preparation(prepared.table, **options))


def _problem_behind(points: Any, result: Result) -> Problem:
    problem = _problem(points, _distance_of(result))
    if not _made_from(problem.points, result):
        raise InputError(
            tr(
                "The points must be those that the result was made from, in the same order and"
                " scale."
            )
        )
    return problem


def _distance_of(result: Result) -> Distance | None:
    if not isinstance(result, Result):
        raise InputError(tr("Give the result that clusterapp.cluster returned, not its labels."))
    return None if result.distance is Distance.GREAT_CIRCLE else result.distance


def _made_from(points: Floats, result: Result) -> bool:
    if points.shape != (len(result.labels), result.means.shape[1]):
        return False
    means = means_of(cluster_totals(points, result.labels, result.n_clusters))
    return np.allclose(means, result.means, rtol=1e-9, atol=1e-150)


def _task(
    points: Any,
    name: str,
    values: dict[str, Any],
    automatic: bool = False,
    classifying: bool = False,
) -> tuple[Algorithm, Problem, Parameters]:
    distance = values.pop("distance", None)
    if automatic and name == algorithms.AUTO:
        if values:
            raise InputError(
                tr(
                    "auto chooses {name} itself. To give it, name an algorithm.",
                    name=next(iter(values)),
                )
            )
        best = choose(problem := _problem(points, distance)).best
        return best.algorithm, problem, best.parameters
    algorithm = algorithms.find(name)
    if algorithm.supervised and not classifying:
        raise InputError(
            tr("{name} learns from known classes: call clusterapp.classify.", name=name)
        )
    return algorithm, _problem(points, distance), algorithm.parameters.build(values)


def _labels(labels: Any, rows: int | None = None) -> Labels:
    return scores.as_labels(labels.labels if isinstance(labels, Result) else labels, rows)
