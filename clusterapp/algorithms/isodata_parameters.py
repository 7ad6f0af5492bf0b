"""ISODATA's parameters."""

from dataclasses import dataclass

from clusterapp.algorithms import common, starts
from clusterapp.engine.parameters import DISTANCE, ROWS, Parameters, parameter
from clusterapp.messages import term, tr


@dataclass(frozen=True, kw_only=True)
class IsodataParameters(Parameters):
    k: int = parameter(
        label=tr("Expected clusters"),
        symbol="K",
        help=tr(
            "A guide, not a promise: with half as many or fewer, wide clusters are split; with"
            " twice as many, none is."
        ),
        kind="integer",
        minimum=1,
        adjustable=True,
    )
    start_clusters: int = parameter(
        label=tr("Starting centres"),
        help=tr("How many centres to begin with."),
        kind="integer",
        minimum=1,
    )
    start: str = parameter(
        label=tr("Start"),
        help=tr("Where the centres begin."),
        kind="choice",
        choices=starts.CHOICES,
        default="maximin",
        advanced=True,
    )
    centers: tuple[tuple[float, ...], ...] | None = starts.centers()
    min_size: int = parameter(
        label=tr("Fewest rows"),
        symbol="θN",
        help=tr("A cluster with fewer rows is dropped."),
        kind="integer",
        unit=ROWS,
        minimum=1,
        adjustable=True,
    )
    split_sd: float = parameter(
        label=tr("Split spread"),
        symbol="θS",
        help=tr("A cluster may be split if its standard deviation in some column is above this."),
        kind="number",
        unit=DISTANCE,
        minimum=0,
        adjustable=True,
    )
    merge_distance: float = parameter(
        label=tr("Merge distance"),
        symbol="θC",
        help=tr("Two centres closer than this may be merged."),
        kind="number",
        unit=DISTANCE,
        minimum=0,
        adjustable=True,
    )
    max_merges: int = parameter(
        label=tr("Merges at a time"),
        symbol="L",
        help=tr("The most pairs to merge in one iteration."),
        kind="integer",
        minimum=0,
        adjustable=True,
    )
    iterations: int = parameter(
        label=tr("Iterations"),
        symbol="I",
        help=tr("The most iterations to run. The run ends sooner if two in a row change nothing."),
        kind="integer",
        minimum=1,
        adjustable=True,
    )
    gamma: float = parameter(
        label=tr("Split offset"),
        symbol="γ",
        help=tr(
            "The two halves of a split start this many standard deviations from the old centre."
        ),
        kind="number",
        minimum=0,
        maximum=1,
        exclusive=(True, False),
        default=0.5,
        advanced=True,
        adjustable=True,
    )
    order: str = common.order(advanced=True)
    seed: int = common.seed()
    max_clusters: int = common.max_clusters()
    changes: tuple = common.changes(term("iteration"))

    def check(self) -> None:
        if self.centers is not None:
            object.__setattr__(self, "start_clusters", len(self.centers))
        common.check_requested(self.start_clusters, self.max_clusters, "start_clusters")
