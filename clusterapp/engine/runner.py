"""Drives an algorithm's generator: straight through, or a step at a time."""

from collections.abc import Callable, Generator, Iterator
from time import perf_counter

from clusterapp.activity import checkpoint
from clusterapp.engine.algorithm import Algorithm
from clusterapp.engine.pace import Pace
from clusterapp.engine.parameters import Parameters
from clusterapp.engine.problem import Problem
from clusterapp.engine.result import Result, conclude
from clusterapp.engine.steps import Draft, Step

_FRAME_SECONDS = 0.08


def drafts(
    algorithm: Algorithm, problem: Problem, parameters: Parameters, budget: int | None
) -> Generator[Draft, None, Result]:
    """The algorithm's drafts, with a chance to cancel between them."""
    algorithm.check_distance(problem.distance)
    running = algorithm.run(problem, parameters.in_chords(problem.distance), Pace(budget))
    while True:
        checkpoint()
        try:
            draft = next(running)
        except StopIteration as end:
            return conclude(algorithm.name, parameters, problem, end.value)
        yield draft


def drain(running: Generator[Draft, None, Result], take: Callable[[Draft], None]) -> Result:
    """Hand each draft to `take`, and return the result."""
    while True:
        try:
            draft = next(running)
        except StopIteration as end:
            return end.value
        take(draft)


def solve(
    algorithm: Algorithm,
    problem: Problem,
    parameters: Parameters,
    watch: Callable[[Step], None] | None = None,
) -> Result:
    """Run at full speed. `watch` is shown a step now and then."""
    due = perf_counter() + _FRAME_SECONDS

    def show(draft: Draft) -> None:
        nonlocal due
        if watch is not None and (started := perf_counter()) >= due:
            watch(draft())
            # Frames that are slow to build come less often, so watching never dominates.
            due = perf_counter() + max(_FRAME_SECONDS, 5 * (perf_counter() - started))

    return drain(drafts(algorithm, problem, parameters, None), show)


def cuts_again(algorithm: Algorithm, parameters: Parameters, earlier: Result) -> bool:
    """Whether `earlier`, a result on the same points, has the tree that `parameters` build."""
    if algorithm.cutting is None or earlier.algorithm != algorithm.name or earlier.linkage is None:
        return False
    free = dict.fromkeys(algorithm.cutting.parameters)
    return vars(earlier.parameters) | free == vars(parameters) | free


def solve_after(
    algorithm: Algorithm,
    problem: Problem,
    parameters: Parameters,
    earlier: Result | None,
    watch: Callable[[Step], None] | None = None,
) -> Result:
    """As `solve`, but only a new cut where that serves. `earlier` is of the same points."""
    if (
        earlier is None
        or algorithm.cutting is None
        or not cuts_again(algorithm, parameters, earlier)
    ):
        return solve(algorithm, problem, parameters, watch)
    outcome = algorithm.cutting.cut(earlier, parameters.in_chords(problem.distance))
    return conclude(algorithm.name, parameters, problem, outcome)


def walk(
    algorithm: Algorithm, problem: Problem, parameters: Parameters, budget: int = 1
) -> Iterator[Step]:
    """Every step in turn. The last one holds the result."""
    running = drafts(algorithm, problem, parameters, budget)
    while True:
        try:
            draft = next(running)
        except StopIteration as end:
            yield last_step(end.value)
            return
        yield draft()


def last_step(result: Result) -> Step:
    """The result, as a step to show."""
    model = result.model
    return Step(
        caption=f"{model.count(result.n_clusters)}. {result.stopped}",
        line=None,
        labels=result.labels,
        centers=model.centers,
        n_clusters=result.n_clusters,
        firmness=result.details.get(model.firmness),
        shapes=model.shapes,
        facts={} if result.sse is None else {"J": result.sse},
        cells=model.cells,
        progress=1.0,
        result=result,
    )
