"""Pulsar: FOREL with a radius that adapts."""

from dataclasses import dataclass, replace
from functools import partial

from clusterapp.algorithms import common, keys, narration
from clusterapp.algorithms.stages import Stages
from clusterapp.distance import Distance
from clusterapp.engine.algorithm import Algorithm, Drafts
from clusterapp.engine.models.centers import Balls
from clusterapp.engine.pace import Pace
from clusterapp.engine.parameters import DISTANCE, ROWS, Parameters, parameter
from clusterapp.engine.problem import Problem
from clusterapp.engine.shapes import Circle
from clusterapp.engine.steps import Step
from clusterapp.engine.suggestions import GroupMeasures, Values
from clusterapp.errors import ParameterError
from clusterapp.geometry.rolling import CENTER, Roller, Rule
from clusterapp.messages import tr

_MAX_MOVES = 1000
_GROW, _SHRINK, _REMOVE = 2, 3, 4


@dataclass(frozen=True, kw_only=True)
class PulsarParameters(Parameters):
    r_min: float = parameter(
        label=tr("Smallest radius"),
        symbol="r min",
        help=tr("The ball never shrinks below this."),
        kind="number",
        unit=DISTANCE,
        minimum=0,
        radius=True,
    )
    r_max: float = parameter(
        label=tr("Largest radius"),
        symbol="r max",
        help=tr("The ball never grows past this. It starts halfway between the two radii."),
        kind="number",
        unit=DISTANCE,
        minimum=0,
        radius=True,
    )
    n_min: int = parameter(
        label=tr("Fewest rows"),
        symbol="n min",
        help=tr(
            "A ball with fewer rows grows. A group that ends with fewer belongs to no cluster."
        ),
        kind="integer",
        unit=ROWS,
        minimum=1,
    )
    n_max: int = parameter(
        label=tr("Most rows"),
        symbol="n max",
        help=tr("A ball with more rows shrinks. A cluster that ends with more is kept."),
        kind="integer",
        unit=ROWS,
        minimum=1,
    )
    delta: float = parameter(
        label=tr("Radius step"),
        symbol="δ",
        help=tr("How much the radius changes at once. The step gets smaller at each oscillation."),
        kind="number",
        unit=DISTANCE,
        minimum=0,
    )
    max_oscillations: int = parameter(
        label=tr("Oscillations"),
        help=tr(
            "After the radius has turned back this often, a settled ball keeps its extra rows."
        ),
        kind="integer",
        minimum=0,
        advanced=True,
    )
    order: str = common.order()
    seed: int = common.seed()
    max_clusters: int = common.max_clusters()

    def check(self) -> None:
        for low, high in (("r_min", "r_max"), ("n_min", "n_max")):
            least, most = getattr(self, low), getattr(self, high)
            if least is not None and most is not None and least > most:
                message = tr(
                    "{low} ({least}) must not be above {high} ({most}).",
                    low=low,
                    least=float(least),
                    high=high,
                    most=float(most),
                )
                raise ParameterError(low, message)


def run(problem: Problem, parameters: PulsarParameters, pace: Pace) -> Drafts:
    given = {name: getattr(parameters, name) for name in Rule._fields if name != "max_moves"}
    given |= {name: problem.distance.length(given[name]) for name in ("r_min", "r_max", "delta")}
    rule = Rule(**given, max_moves=_MAX_MOVES)
    amend = partial(_with_radius, rule, problem.distance)
    return Stages(problem, rule, "r_max", _REMOVE, keys.RADIUS, amend).run(parameters, pace)


def _with_radius(rule: Rule, distance: Distance, step: Step, roller: Roller) -> Step:
    """A move's step, with what it did to the radius and why."""
    state, shapes = roller.state, step.shapes
    before, after = float(state["seen_radius"]), float(state["radius"])
    oscillations = int(state["oscillations"])
    turned = oscillations > state["seen_oscillations"]
    if state["seen_rows"] < rule.n_min:
        line: int | None = _GROW
        reason = _too_few(rule, before, after, oscillations, turned)
    elif state["seen_rows"] > rule.n_max:
        line, reason = _SHRINK, _too_many(rule, before, after, oscillations, turned)
    else:
        line = step.line
        reason = tr(
            "That is within {least:,} to {most:,}; the radius stays {radius}.",
            least=rule.n_min,
            most=rule.n_max,
            radius=before,
        )
    if after != before:
        text = tr("next r = {radius}", radius=narration.short(after))
        shapes += (Circle(roller.places[CENTER].copy(), distance.chord(after), text),)
    return replace(
        step,
        caption=f"{step.caption} {reason}",
        line=line,
        shapes=shapes,
        facts={keys.NEXT_RADIUS: after, keys.OSCILLATIONS: oscillations, **step.facts},
    )


def _too_few(rule: Rule, before: float, after: float, oscillations: int, turned: bool) -> str:
    values = {"least": rule.n_min, "radius": before, "next": after, "oscillation": oscillations}
    if turned:
        return tr(
            "That is fewer than {least:,}, so the radius grows from {radius} to {next}:"
            " oscillation {oscillation}.",
            **values,
        )
    if after != before:
        return tr(
            "That is fewer than {least:,}, so the radius grows from {radius} to {next}.", **values
        )
    if before == rule.r_max:
        return tr(
            "That is fewer than {least:,}, but the radius is at its largest, {radius}.", **values
        )
    return tr("That is fewer than {least:,}; the radius stays {radius}.", **values)


def _too_many(rule: Rule, before: float, after: float, oscillations: int, turned: bool) -> str:
    values = {"most": rule.n_max, "radius": before, "next": after, "oscillation": oscillations}
    if turned:
        return tr(
            "That is more than {most:,}, so the radius shrinks from {radius} to {next}:"
            " oscillation {oscillation}.",
            **values,
        )
    if after != before:
        return tr(
            "That is more than {most:,}, so the radius shrinks from {radius} to {next}.", **values
        )
    if before == rule.r_min:
        return tr(
            "That is more than {most:,}, but the radius is at its smallest, {radius}.", **values
        )
    if oscillations >= rule.max_oscillations:
        return tr(
            "That is more than {most:,}, but the oscillations are used up, so the radius stays"
            " {radius}.",
            **values,
        )
    return tr("That is more than {most:,}; the radius stays {radius}.", **values)


def _recipe(known: Values, found: GroupMeasures) -> list[Values]:
    r_max = known["r_max"]
    r_min = known.get("r_min", r_max / 2)
    n_min = known.get("n_min", max(min(2, found.rows // 3), found.smallest * found.rows / 4))
    n_max = known.get("n_max", max(n_min * 1.1, min(found.rows, 1.3 * found.largest * found.rows)))
    delta = (r_max - r_min) / 4 or r_max / 8 or found.radius
    values = {"r_min": r_min, "n_min": min(n_min, n_max // 2), "n_max": n_max}
    return [values | {"delta": delta, "max_oscillations": 3}]


ALGORITHM = Algorithm(
    name="pulsar",
    title=tr("Pulsar"),
    russian_title="Пульсар",
    summary=tr(
        "Rolls a ball that grows and shrinks until it holds a cluster of the size you want."
    ),
    rule=(
        tr("Put a ball of middle radius on the first remaining row."),
        tr("Move it to the mean of the rows inside."),
        tr("Too few rows: grow by δ/(1+v), where v counts the oscillations."),
        tr("Too many rows: shrink by δ/(1+v)."),
        tr("When nothing changes, remove the rows: a cluster if they are enough."),
    ),
    advice=tr(
        "For groups of differing width whose sizes you can bound, with stray rows that should"
        " stay in no cluster. It has many parameters, and the result depends on the row order."
    ),
    source=tr(
        "{book}. The rule for the radius is a reconstruction that fits the book's prose; the"
        " book's own formula may differ.",
        book=common.AIVAZYAN,
    ),
    parameters=PulsarParameters,
    run=run,
    main_parameter="r_max",
    model=Balls,
    recipe=_recipe,
)
