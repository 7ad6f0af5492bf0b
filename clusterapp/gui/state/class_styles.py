"""Keeps each class's colour and marker as other classes come and go."""

from dataclasses import replace
from itertools import count

from clusterapp.project.runs import Run
from clusterapp.project.summary import cluster_names


def class_looks(
    names: tuple[str, ...], previous: Run | None
) -> tuple[tuple[int, ...], dict[int, str]]:
    """The style of each class and the user's colours, taken by name from `previous`."""
    styles: dict[str, int] = {}
    colors: dict[str, str] = {}
    for place, name in enumerate(cluster_names(previous) if previous else ()):
        if previous and name in names:
            styles[name] = previous.styles[place] if previous.styles else place
            colors[name] = previous.colors.get(place, "")
    taken = set(styles.values())
    unused = (style for style in count() if style not in taken)
    return (
        tuple(styles[name] if name in styles else next(unused) for name in names),
        {code: colors[name] for code, name in enumerate(names) if colors.get(name)},
    )


def with_class_looks(run: Run, previous: Run | None) -> Run:
    styles, colors = class_looks(tuple(cluster_names(run)), previous)
    return replace(run, styles=styles, colors=colors)
