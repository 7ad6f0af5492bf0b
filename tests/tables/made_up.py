"""Tables with three clean groups, to which a test adds the column that it is about."""

import numpy as np

import clusterapp
from clusterapp.tables.reading.frames import table_of

ROWS = 300
GROUPS = np.arange(ROWS) % 3


def random(seed=0):
    return np.random.default_rng(seed)


def three_groups(rows=ROWS, **more):
    middles = np.array([[20.0, 60], [50, 20], [80, 70]])[np.arange(rows) % 3]
    a, b = (middles + random(99).normal(0, 2, (rows, 2))).round(2).T
    return {"a": a, "b": b, **more}


def column(name, values, last=False):
    """How that column is judged, beside two measures."""
    others = three_groups(len(values))
    return table_of({**others, name: values} if last else {name: values, **others}).column(name)


def agreement(prepared, groups=GROUPS, k=3, **parameters):
    result = clusterapp.cluster(prepared, k=k, **parameters)
    return clusterapp.adjusted_rand(result.labels, np.asarray(groups)[prepared.rows])
