"""Starting values for the parameters that the user left out."""

from dataclasses import replace
from typing import Any

import numpy as np

from clusterapp.engine.algorithm import Algorithm
from clusterapp.engine.parameters import DISTANCE, Parameters
from clusterapp.engine.problem import Problem


def suggest(algorithm: Algorithm, problem: Problem, given: Parameters) -> Parameters:
    """`given`, with a value for each of `given.missing`."""
    if algorithm.supervised or not given.missing:
        return given
    points = problem.points
    length = float(f"{np.sqrt(points[:5000].var(axis=0).sum()):.2g}") or 1.0
    centers = getattr(given, "centers", None)
    k = len(centers) if centers else min(3, len(np.unique(points[:5000], axis=0)))
    values: dict[str, Any] = {
        "mu": 0.5,
        "r_min": min(length / 2, getattr(given, "r_max", None) or length),
        "r_max": max(length, getattr(given, "r_min", None) or length),
        "n_min": 1,
        "n_max": max(len(points), getattr(given, "n_min", None) or 1),
        "min_size": 1,
        "iterations": 20,
    }
    specs = given.specs()
    return replace(
        given,
        **{n: values.get(n, length if specs[n].unit == DISTANCE else k) for n in given.missing},
    )
