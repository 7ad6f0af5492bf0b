"""FOREL."""

from dataclasses import dataclass

from clusterapp.algorithms import common, keys
from clusterapp.algorithms.stages import Stages
from clusterapp.engine.algorithm import Algorithm, Drafts
from clusterapp.engine.models.centers import Balls
from clusterapp.engine.pace import Pace
from clusterapp.engine.parameters import DISTANCE, Parameters, parameter
from clusterapp.engine.problem import Problem
from clusterapp.geometry.rolling import Rule
from clusterapp.messages import tr

_MAX_MOVES = 100_000
"""A ball always settles in exact arithmetic. This guards against a cycle made by rounding."""


@dataclass(frozen=True, kw_only=True)
class ForelParameters(Parameters):
    radius: float = parameter(
        label=tr("Radius"),
        symbol="R",
        help=tr(
            "The radius of the ball, and so of each cluster. Smaller values tend to give more"
            " clusters."
        ),
        kind="number",
        unit=DISTANCE,
        minimum=0,
        radius=True,
    )
    order: str = common.order()
    seed: int = common.seed()
    max_clusters: int = common.max_clusters()


def run(problem: Problem, parameters: ForelParameters, pace: Pace) -> Drafts:
    """Pulsar's stages, with a fixed radius and clusters of any size."""
    radius = problem.distance.length(parameters.radius)
    rule = Rule(
        r_min=radius,
        r_max=radius,
        n_min=1,
        n_max=len(problem.points),
        delta=0.0,
        max_oscillations=0,
        max_moves=_MAX_MOVES,
    )
    return Stages(problem, rule, "radius", removal_line=2, curve=keys.ROWS).run(parameters, pace)


ALGORITHM = Algorithm(
    name="forel",
    title=tr("FOREL"),
    russian_title="Форель",
    summary=tr("Rolls a ball of radius R to where rows are dense, takes them, and repeats."),
    rule=(
        tr("Put a ball of radius R on the first remaining row."),
        tr("Move it to the mean of the rows inside, until they stop changing."),
        tr("Those rows are a cluster. Remove them and repeat."),
    ),
    advice=tr(
        "For round groups of about one size, when you know that size better than their number. The"
        " rims of wide groups and lone outliers end up as small clusters. The result depends on"
        " the row order, and a larger R does not always give fewer clusters."
    ),
    source=tr("Zagoruiko's FOREL (“formal element”) algorithm."),
    parameters=ForelParameters,
    run=run,
    main_parameter="radius",
    model=Balls,
)
