"""Pulsar: FOREL with a radius that adapts."""

from dataclasses import dataclass, replace

from clusterapp.algorithms import common, narration
from clusterapp.algorithms.stages import Stages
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
from clusterapp.wording import number

_MAX_MOVES = 1000
_GROW, _SHRINK, _REMOVE = 2, 3, 4


@dataclass(frozen=True, kw_only=True)
class PulsarParameters(Parameters):
    r_min: float = parameter(
        label="Smallest radius",
        symbol="r min",
        help="The ball never shrinks below this.",
        kind="number",
        unit=DISTANCE,
        minimum=0,
        radius=True,
    )
    r_max: float = parameter(
        label="Largest radius",
        symbol="r max",
        help="The ball never grows past this. It starts halfway between the two radii.",
        kind="number",
        unit=DISTANCE,
        minimum=0,
        radius=True,
    )
    n_min: int = parameter(
        label="Fewest rows",
        symbol="n min",
        help="A ball with fewer rows grows. A group that ends with fewer belongs to no cluster.",
        kind="integer",
        unit=ROWS,
        minimum=1,
    )
    n_max: int = parameter(
        label="Most rows",
        symbol="n max",
        help="A ball with more rows shrinks. A cluster that ends with more is kept.",
        kind="integer",
        unit=ROWS,
        minimum=1,
    )
    delta: float = parameter(
        label="Radius step",
        symbol="δ",
        help="How much the radius changes at once. The step gets smaller at each oscillation.",
        kind="number",
        unit=DISTANCE,
        minimum=0,
    )
    max_oscillations: int = parameter(
        label="Oscillations",
        help="After the radius has turned back this often, a settled ball keeps its extra rows.",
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
                raise ParameterError(
                    low, f"{low} ({number(least)}) must not be above {high} ({number(most)})."
                )


def run(problem: Problem, parameters: PulsarParameters, pace: Pace) -> Drafts:
    given = {name: getattr(parameters, name) for name in Rule._fields if name != "max_moves"}
    rule = Rule(**given, max_moves=_MAX_MOVES)
    return Stages(problem, rule, "r_max", _REMOVE, "radius", _with_radius).run(parameters, pace)


def _with_radius(step: Step, roller: Roller, rule: Rule) -> Step:
    """A move's step, with what it did to the radius and why."""
    state = roller.state
    rows, before, after = state["seen_rows"], float(state["seen_radius"]), float(state["radius"])
    oscillations, line, shapes = int(state["oscillations"]), step.line, step.shapes
    if rule.n_min <= rows <= rule.n_max:
        reason = f"That is within {rule.n_min:,} to {rule.n_max:,}"
    elif rows < rule.n_min:
        reason, line = f"That is fewer than {rule.n_min:,}", _GROW
    else:
        reason, line = f"That is more than {rule.n_max:,}", _SHRINK
    if after != before:
        reason += (
            f", so the radius {'grows' if after > before else 'shrinks'} from {number(before)}"
            f" to {number(after)}"
        )
        if oscillations > state["seen_oscillations"]:
            reason += f": oscillation {oscillations}"
        shapes += (
            Circle(roller.places[CENTER].copy(), after, f"next r = {narration.short(after)}"),
        )
    elif line == _GROW and before == rule.r_max:
        reason += f", but the radius is at its largest, {number(before)}"
    elif line == _SHRINK and before == rule.r_min:
        reason += f", but the radius is at its smallest, {number(before)}"
    elif line == _SHRINK and oscillations >= rule.max_oscillations:
        reason += f", but the oscillations are used up, so the radius stays {number(before)}"
    else:
        reason += f"; the radius stays {number(before)}"
    return replace(
        step,
        caption=f"{step.caption} {reason}.",
        line=line,
        shapes=shapes,
        facts={"next radius": after, "oscillations": oscillations, **step.facts},
    )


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
    title="Pulsar",
    russian_title="Пульсар",
    summary="Rolls a ball that grows and shrinks until it holds a cluster of the size you want.",
    rule=(
        "Put a ball of middle radius on the first remaining row.",
        "Move it to the mean of the rows inside.",
        "Too few rows: grow by δ/(1+v), where v counts the oscillations.",
        "Too many rows: shrink by δ/(1+v).",
        "When nothing changes, remove the rows: a cluster if they are enough.",
    ),
    advice="For groups of differing width whose sizes you can bound, with stray rows that should"
    " stay in no cluster. It has many parameters, and the result depends on the row order.",
    source=f"{common.AIVAZYAN}. The rule for the radius is a reconstruction that fits the book's"
    " prose; the book's own formula may differ.",
    parameters=PulsarParameters,
    run=run,
    main_parameter="r_max",
    model=Balls,
    recipe=_recipe,
)
