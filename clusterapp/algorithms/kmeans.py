"""k-means."""

from dataclasses import dataclass
from functools import partial

from clusterapp.algorithms import common, starts
from clusterapp.algorithms.breathing import breathe
from clusterapp.algorithms.lloyd import Lloyd
from clusterapp.engine.algorithm import Algorithm, Drafts
from clusterapp.engine.models.centers import NearestCenter
from clusterapp.engine.pace import Pace
from clusterapp.engine.parameters import Parameters, parameter
from clusterapp.engine.problem import Problem
from clusterapp.engine.result import Outcome
from clusterapp.geometry.leaders import distinct_rows
from clusterapp.messages import Reason, template, templates, tr

_FRITZKE = "Fritzke, Breathing k-Means (arXiv:2006.15666)"  # untranslated


class KmeansStop(Reason):
    CONVERGED = template("Converged: no row changed cluster in iteration {iteration:,}.")
    SEARCHED = templates(
        "Converged: no row changed cluster in iteration {iteration:,}, after {n:,} search round.",
        "Converged: no row changed cluster in iteration {iteration:,}, after {n:,} search rounds.",
    )
    LIMIT = templates(
        "Stopped at the limit of {n:,} iteration with rows still changing cluster. Raise max_iter"
        " to go on.",
        "Stopped at the limit of {n:,} iterations with rows still changing cluster. Raise max_iter"
        " to go on.",
    )


@dataclass(frozen=True, kw_only=True)
class KMeansParameters(Parameters):
    k: int = common.k()
    start: str = parameter(
        label=tr("Start"),
        help=tr(
            "Where the centres begin. The search also moves centres out of poor places, and so"
            " depends least on luck."
        ),
        kind="choice",
        choices={"best": tr("Search for the best"), **starts.CHOICES},
        default="best",
    )
    centers: tuple[tuple[float, ...], ...] | None = starts.centers()
    max_iter: int = parameter(
        label=tr("Iteration limit"),
        help=tr(
            "The most times to assign rows and move centres. In a search it bounds each k-means."
        ),
        kind="integer",
        minimum=1,
        default=300,
        advanced=True,
    )
    order: str = common.order(advanced=True)
    seed: int = common.seed()
    max_clusters: int = common.max_clusters()

    def check(self) -> None:
        if self.centers is not None:
            object.__setattr__(self, "k", len(self.centers))
        common.check_requested(self.k, self.max_clusters, "k")


def run(problem: Problem, parameters: KMeansParameters, pace: Pace) -> Drafts:
    points, k = problem.points, parameters.k
    searching = parameters.start == "best" and parameters.centers is None
    start = starts.choose_start(
        points, "kmeans++" if searching else parameters.start, k, parameters
    )
    common.check_distinct(k, len(start.rows) or len(distinct_rows(points, k)))
    yield partial(start.step, problem)

    lloyd = Lloyd(problem, start.centers, parameters.max_iter)
    rounds = (yield from breathe(lloyd, parameters.seed)) if searching else 0
    converged = yield from lloyd.settle()
    if not converged:
        lloyd.partition.assign(lloyd.centers)
        stopped = KmeansStop.LIMIT(n=parameters.max_iter)
    elif rounds:
        stopped = KmeansStop.SEARCHED(iteration=lloyd.n_iter, n=rounds)
    else:
        stopped = KmeansStop.CONVERGED(iteration=lloyd.n_iter)
    return Outcome(
        labels=lloyd.partition.row_labels(),
        model=NearestCenter(centers=lloyd.centers, distance=problem.distance),
        n_iter=lloyd.n_iter,
        stopped=stopped,
        converged=converged,
    )


ALGORITHM = Algorithm(
    name="kmeans",
    title=tr("k-means"),
    russian_title="K внутригрупповых средних",
    summary=tr("Makes k compact clusters, each around the mean of its rows."),
    rule=(
        tr("Choose k starting centres."),
        tr("Give each row to its nearest centre."),
        tr("Move each centre to the mean of its rows."),
        tr("Repeat until no row changes cluster."),
        tr("Search: add centres, remove the least useful, keep the lowest J."),
    ),
    advice=tr(
        "The usual first choice when the groups are roughly round and of like spread. It always"
        " makes k clusters, even of noise; it cuts across rings and long shapes, and far outliers"
        " pull its centres."
    ),
    source=tr("{book}. The search follows {paper}.", book=common.TOU_GONZALEZ, paper=_FRITZKE),
    parameters=KMeansParameters,
    run=run,
    main_parameter="k",
    model=NearestCenter,
    seconds=lambda rows, columns: 0.0,  # The segments of last resort, at any size.
)
