"""Chooses the algorithm and its parameters: each family's own suggestion, ranked by the judge."""

from dataclasses import dataclass

from clusterapp import algorithms
from clusterapp.activity import report
from clusterapp.analysis.judge import Judgement
from clusterapp.analysis.scores import adjusted_rand
from clusterapp.analysis.suggest import Suggester
from clusterapp.analysis.verdict import Verdict, verdict_of
from clusterapp.arrays import Indices, Labels
from clusterapp.engine.algorithm import Algorithm
from clusterapp.engine.parameters import DISTANCE, ROWS, Parameters
from clusterapp.engine.problem import Problem
from clusterapp.errors import InputError
from clusterapp.geometry.sampling import landmark_rows
from clusterapp.messages import tr, trn

_RUN_SECONDS = 15.0
_TRIAL_SECONDS = 0.1
"""By an algorithm's own estimate. One that would take longer is not tried."""
_SLIGHT = 0.25
"""Of many tries on a solid cloud, the best may have this worth by luck. It needs deep valleys."""
_NEARLY = 0.6
"""Results with as many groups, and this share of the best one's worth, differ only at borders."""
_PLAINER = 1.5
"""The first algorithm is the plainest, and wins though it parts this many times the neighbours."""
_SAME = 0.9
"""An adjusted Rand index from which two results look alike."""


@dataclass(frozen=True, eq=False)
class Candidate:
    algorithm: Algorithm
    parameters: Parameters
    """Complete, for all the rows."""
    labels: Labels
    """Of the sample."""
    judgement: Judgement

    @property
    def clusters(self) -> int:
        return int(self.labels.max()) + 1

    @property
    def verdict(self) -> Verdict:
        return verdict_of(self.judgement)


@dataclass(frozen=True, eq=False)
class Choice:
    best: Candidate
    alternatives: tuple[Candidate, ...]
    """From the best down, but those that show something new come first."""
    reason: str
    rows: Indices
    """The sample on which they were tried."""


def choose(problem: Problem) -> Choice:
    """The same points give the same choice."""
    families = [each for each in map(algorithms.find, algorithms.CLUSTERING) if each.seconds]
    families = [each for each in families if problem.distance in each.distances]
    families = [each for each in families if _affordable(each, problem)] or [
        min(families, key=lambda each: each.seconds(*problem.points.shape) if each.seconds else 0)
    ]
    suggester, candidates, errors = Suggester(problem), [], []
    for done, algorithm in enumerate(families):
        report(done / len(families), tr("Trying {algorithm}", algorithm=algorithm.title))
        try:
            parameters, trial = suggester.suggest(algorithm, algorithm.parameters())
        except InputError as error:
            errors.append(error)
            continue
        if trial is not None and trial.labels is not None and trial.judgement is not None:
            candidates.append(Candidate(algorithm, parameters, trial.labels, trial.judgement))
    if not candidates:
        raise errors[0]
    # Segments take every row, so they come from the first algorithm that is told how many to make.
    candidates.sort(
        key=lambda each: not each.parameters.specs()[each.algorithm.main_parameter].is_count
    )
    sampled = len(suggester.judge.rows) < len(problem.points)
    best = _best(
        [each for each in candidates if _carries_over(each, problem, sampled)] or candidates
    )
    reason = _reason(best, candidates[0])
    return Choice(best, _alternatives(best, candidates), reason, suggester.judge.rows)


def _affordable(algorithm: Algorithm, problem: Problem) -> bool:
    (rows, columns), sample = problem.points.shape, len(landmark_rows(problem.points))
    assert algorithm.seconds is not None
    run, trial = algorithm.seconds(rows, columns), algorithm.seconds(sample, columns)
    return run <= _RUN_SECONDS and trial <= _TRIAL_SECONDS


def _carries_over(candidate: Candidate, problem: Problem, sampled: bool) -> bool:
    """A count of rows may fail on more rows, and a length is not typed back in scaled units."""
    units = {spec.unit for spec in candidate.parameters.specs().values() if spec.suggested}
    scaled = problem.space is not None and not problem.space.takes_bare_numbers
    return not ((sampled and ROWS in units) or (scaled and DISTANCE in units))


def _best(candidates: list[Candidate]) -> Candidate:
    first, top = candidates[0], max(candidates, key=lambda each: each.judgement.score).judgement
    doubtful = top.worth < _SLIGHT and verdict_of(top).level != "clear"
    if not top.real or (doubtful and not any(split.thin for split in top.splits)):
        return first

    def roughness(candidate: Candidate) -> float:
        found = candidate.judgement
        return (found.cut + found.left_out / 2 + 0.002) / (_PLAINER if candidate is first else 1)

    alike = (each for each in candidates if len(each.judgement.sizes) == len(top.sizes))
    good = (e for e in alike if e.judgement.real and e.judgement.worth >= _NEARLY * top.worth)
    return min(good, key=roughness)


def _alternatives(best: Candidate, candidates: list[Candidate]) -> tuple[Candidate, ...]:
    new, repeats = [best], list[Candidate]()
    for each in sorted(candidates, key=lambda each: -each.judgement.score):
        if each is not best and each.clusters:
            seen = any(adjusted_rand(each.labels, other.labels) >= _SAME for other in new)
            (repeats if seen else new).append(each)
    return (*new[1:], *repeats)


def _reason(best: Candidate, first: Candidate) -> str:
    clusters, values = best.clusters, {"algorithm": best.algorithm.title}
    if clusters < 2:
        return tr(
            "The rows do not differ enough to divide, so {algorithm} keeps them together.", **values
        )
    if best.verdict.level == "unknown":
        return trn(
            "There are too few rows to test for gaps, so {algorithm} makes {n:,} compact cluster.",
            "There are too few rows to test for gaps, so {algorithm} makes {n:,} compact clusters.",
            clusters,
            **values,
        )
    if best.verdict.level == "none":
        return trn(
            "No method found real groups, so {algorithm} cuts the rows into {n:,} segment, which is"
            " only a convenience.",
            "No method found real groups, so {algorithm} cuts the rows into {n:,} segments, which"
            " are only a convenience.",
            clusters,
            **values,
        )
    if best is first and not best.judgement.real:
        return trn(
            "No method found more than a faint drop in density, so {algorithm} cuts the rows into"
            " {n:,} segment.",
            "No method found more than a faint drop in density, so {algorithm} cuts the rows into"
            " {n:,} segments.",
            clusters,
            **values,
        )
    if best is first:
        return trn(
            "The density drops around {n:,} compact group, and no method parts it much better"
            " than {algorithm}.",
            "The density drops between {n:,} compact groups, and no method parts them much"
            " better than {algorithm}.",
            clusters,
            **values,
        )
    return trn(
        "{algorithm} follows the drop in density around {n:,} group better than {other} does.",
        "{algorithm} follows the drops in density between {n:,} groups better than {other} does.",
        clusters,
        other=first.algorithm.title,
        **values,
    )
