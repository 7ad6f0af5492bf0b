"""Pieces of steps that several algorithms share."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from clusterapp.algorithms import keys
from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.engine.problem import Problem
from clusterapp.engine.shapes import Role, Segment, Shape
from clusterapp.geometry.distance import distances_to
from clusterapp.messages import Message, Reason, Term, template, term
from clusterapp.wording import number, significant

Facts = dict[str, float | int | str]

FEW_CENTERS = 12
"""Up to this many centres, a step gives numbers for each."""
FEW_ROWS = 30
"""Up to this many rows, a step gives numbers for each."""
MOST_SHAPES = 30
_MOST_LISTED = 6


class Listing(Reason):
    """A `Reason`, because a result's notes hold such lists and are saved."""

    WHOLE = template("{items} and {last}")
    CUT = template("{items} and {more:,} more")


def short(value: float) -> str:
    """A number for a shape's text, where there is little room."""
    return number(significant(value, 3))


def listed(items: Sequence[object]) -> str:
    """Such as "1, 2 and 3", or "1, 2 and 40 more"."""
    words = [str(item) for item in items[:_MOST_LISTED]]
    if len(items) > _MOST_LISTED:
        return Listing.CUT(items=", ".join(words), more=len(items) - _MOST_LISTED)
    if len(items) > 1:
        return Listing.WHOLE(items=", ".join(words[:-1]), last=words[-1])
    return "".join(words)


def listed_fact(items: Sequence[object]) -> str:
    """`listed` for the value of a fact, which is exported in English."""
    text = listed(items)
    if not isinstance(text, Message):
        return text
    if text.reason is Listing.CUT:
        return term("{items} and {more:,} more", **text.values)
    return term("{items} and {last}", **text.values)


def listed_rows(problem: Problem, rows: Iterable[int]) -> str:
    return listed([problem.row_number(row) for row in rows])


def listed_sizes(sizes: Indices) -> str:
    return listed([f"{size:,}" for size in sizes])


def by_center(key: Callable[[int], Term], values: np.ndarray) -> Facts:
    """One fact for each centre, if they are few. `key` takes the centre's number."""
    if len(values) > FEW_CENTERS:
        return {}
    return {key(center + 1): value for center, value in enumerate(values.tolist())}


def distance_table(problem: Problem, centers: Floats) -> Facts:
    """On a small run, every row's distances to the centres."""
    if len(problem.points) > FEW_ROWS or len(centers) > FEW_CENTERS:
        return {}
    return {
        keys.row_to_centers(problem.row_number(row)): "; ".join(
            map(number, distances_to(centers, point, problem.distance))
        )
        for row, point in enumerate(problem.points)
    }


def links_to_centers(point: Floats, centers: Floats, distances: Floats, near: bool) -> list[Shape]:
    """Lines from a row to the closest few centres. `near`: the nearest is near enough."""
    nearest, *others = np.argsort(distances, kind="stable")[:4]
    role: Role = "accepted" if near else "refused"
    return [
        *(Segment(point, centers[other], short(distances[other])) for other in others),
        Segment(point, centers[nearest], short(distances[nearest]), role),
    ]


def spokes(problem: Problem, centers: Floats, labels: Labels) -> list[Shape]:
    """On a small run, a line from each row to its centre."""
    if len(labels) > FEW_ROWS:
        return []
    pairs = zip(problem.points, labels, strict=True)
    return [Segment(point, centers[label]) for point, label in pairs if label >= 0]


def moves(problem: Problem, before: Floats, after: Floats) -> tuple[Floats, list[Shape]]:
    """How far each centre went, and lines for those that went farthest."""
    lengths = problem.distance.length(np.linalg.norm(after - before, axis=1))
    longest = np.argsort(-lengths, kind="stable")[:MOST_SHAPES]
    few = len(after) <= FEW_CENTERS
    return lengths, [
        Segment(before[center], after[center], short(lengths[center]) if few else "", "focus")
        for center in longest
        if lengths[center] > 0
    ]
