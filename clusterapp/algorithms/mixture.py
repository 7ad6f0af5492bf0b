"""A mixture of Gaussians, fitted by expectation and maximisation (EM)."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from clusterapp.algorithms import common, keys, kmeans, narration
from clusterapp.arrays import Floats
from clusterapp.engine.algorithm import Algorithm, Drafts
from clusterapp.engine.models.mixture import Mixture
from clusterapp.engine.pace import Pace
from clusterapp.engine.parameters import Parameters, parameter
from clusterapp.engine.problem import Problem
from clusterapp.engine.result import Outcome
from clusterapp.engine.runner import solve
from clusterapp.engine.shapes import Marker
from clusterapp.engine.steps import Step
from clusterapp.engine.suggestions import Audition
from clusterapp.errors import ParameterError
from clusterapp.geometry import pool
from clusterapp.geometry.gaussians import Gaussians, memberships, weighted_sums
from clusterapp.messages import Reason, template, templates, tr, trn

_START, _EXPECT, _MAXIMISE = range(3)
_TRIAL_ITERATIONS = 40
_FLOOR = 1e-6
"""The share of a column's own variance that is added to every cluster's."""
_MOST_ENTRIES = 1 << 23
"""In all the covariance matrices together."""


class MixtureStop(Reason):
    CONVERGED = template("Converged: the likelihood stopped rising in iteration {iteration:,}.")
    LIMIT = templates(
        "Stopped at the limit of {n:,} iteration with the likelihood still rising. Raise max_iter"
        " to go on.",
        "Stopped at the limit of {n:,} iterations with the likelihood still rising. Raise max_iter"
        " to go on.",
    )


@dataclass(frozen=True, kw_only=True)
class MixtureParameters(Parameters):
    k: int = common.k()
    covariance: str = parameter(
        label=tr("Shape"),
        help=tr("The covariance that a cluster may have. Simpler ones need fewer rows."),
        kind="choice",
        choices={
            "full": tr("Any ellipse"),
            "diagonal": tr("Ellipse along the axes"),
            "spherical": tr("Circle"),
        },
        default="full",
        variant=True,
    )
    max_iter: int = parameter(
        label=tr("Iteration limit"),
        help=tr("The most times to find the probabilities and refit the Gaussians."),
        kind="integer",
        minimum=1,
        default=300,
        advanced=True,
    )
    tolerance: float = parameter(
        label=tr("Tolerance"),
        help=tr("Stop once an iteration adds less than this to the mean log-likelihood."),
        kind="number",
        minimum=0,
        default=1e-4,
        advanced=True,
    )
    seed: int = common.seed()
    max_clusters: int = common.max_clusters()

    def check(self) -> None:
        common.check_requested(self.k, self.max_clusters, "k")


def run(problem: Problem, parameters: MixtureParameters, pace: Pace) -> Drafts:
    points, k, (rows, columns) = problem.points, parameters.k, problem.points.shape
    if k * columns**2 > _MOST_ENTRIES:
        message = tr(
            "k = {k:,} Gaussians in {columns:,} coordinates are too many to fit. Lower k, or use"
            " fewer columns.",
            k=k,
            columns=columns,
        )
        raise ParameterError("k", message)
    given = kmeans.KMeansParameters(k=k, seed=parameters.seed, max_clusters=k)
    start = solve(kmeans.ALGORITHM, problem, given)
    no_shape = np.empty((0, 0, 0)), np.empty(0), parameters.covariance == "full"
    sums, _ = weighted_sums(points, Gaussians(start.means, *no_shape), start.labels)
    fit = partial(_fitted, floor=_floor(start.means, sums), covariance=parameters.covariance)
    model, likelihood, gain, n_iter = fit(start.means, sums), -math.inf, math.inf, 0
    yield partial(_step, problem, model, _START, 0)
    while n_iter < parameters.max_iter and abs(gain) >= parameters.tolerance:
        n_iter += 1
        if pace.stepping:
            yield partial(_step, problem, model, _EXPECT, n_iter)
        gaussians = model.gaussians._replace(full=parameters.covariance == "full")
        sums, now = weighted_sums(points, gaussians)
        model, gain, likelihood = fit(model.means, sums), now - likelihood, now
        yield partial(_step, problem, model, _MAXIMISE, n_iter)
    found = memberships(points, model.gaussians)
    while not (kept := np.bincount(found.labels, minlength=len(model.means)) > 0).all():
        model = model.keeping(kept)
        found = memberships(points, model.gaussians)
    shapes = {"full": columns * (columns + 1) // 2, "diagonal": columns, "spherical": 1}
    freedom = len(model.means) * (shapes[parameters.covariance] + columns + 1) - 1
    converged = abs(gain) < parameters.tolerance
    stopped = MixtureStop.CONVERGED(iteration=n_iter)
    return Outcome(
        labels=found.labels,
        # A caller's own array may change before the probabilities are asked for.
        model=replace(model, rows=points if problem.space else pool.copy(points)),
        n_iter=n_iter,
        stopped=stopped if converged else MixtureStop.LIMIT(n=n_iter),
        converged=converged,
        details={
            "probability": found.probabilities[:, 0].astype(np.float32),
            "log_likelihood": np.array(found.log_likelihood),
            "bic": np.array(freedom * math.log(rows) - 2 * rows * found.log_likelihood),
        },
    )


def _floor(means: Floats, sums: Floats) -> Floats:
    """From each column's variance, which is that within the clusters plus that between them."""
    sizes = sums[:, -1, -1]
    offsets = means - means[0] - sizes @ (means - means[0]) / sizes.sum()
    variances = (np.einsum("kii->i", sums)[:-1] + sizes @ offsets**2) / sizes.sum()
    return np.maximum(_FLOOR * np.where(variances > 0, variances, variances.max() or 1.0), 1e-305)


def _fitted(means: Floats, sums: Floats, floor: Floats, covariance: str) -> Mixture:
    """The M step, from sums that were taken about `means`."""
    sizes = np.maximum(sums[:, -1, -1], 1e-12)
    shifts = sums[:, -1, :-1] / sizes[:, None]
    lower = sums[:, :-1, :-1] / sizes[:, None, None] - shifts[:, :, None] * shifts[:, None]
    variances = np.maximum(np.einsum("kii->ki", lower), 0) + floor
    lower = np.tril(lower, -1) * (covariance == "full")
    covariances = lower + lower.transpose(0, 2, 1)
    spherical = covariance == "spherical"
    np.einsum("kii->ki", covariances)[:] = (
        variances.mean(axis=1)[:, None] if spherical else variances
    )
    return Mixture(sizes / sizes.sum(), means + shifts, covariances)


def _step(problem: Problem, model: Mixture, line: int, iteration: int) -> Step:
    found = memberships(problem.points, model.gaussians)
    own, shapes = found.probabilities[:, 0], model.shapes[: narration.MOST_SHAPES]
    if line == _START:
        caption = trn(
            "Start from k-means: {n:,} Gaussian takes the mean and the spread of its rows. The mean"
            " log-likelihood is {likelihood}.",
            "Start from k-means: {n:,} Gaussians take the means and the spreads of their rows. The"
            " mean log-likelihood is {likelihood}.",
            len(model.means),
            likelihood=found.log_likelihood,
        )
    elif line == _EXPECT:
        row = int(own.round(9).argmin())
        caption = tr(
            "Iteration {iteration}: each row is shared among the Gaussians by their weighted"
            " densities. Least sure is row {row} at {at}, {share:.0%} in cluster {cluster}.",
            iteration=iteration,
            row=problem.row_number(row),
            at=problem.describe(problem.points[row]),
            share=own[row],
            cluster=found.labels[row] + 1,
        )
        shapes += (Marker(problem.points[row], f"{own[row]:.0%}"),)
    else:
        caption = tr(
            "Iteration {iteration}: each Gaussian is fitted to its shares of the rows; weights"
            " {weights}. The mean log-likelihood is {likelihood}.",
            iteration=iteration,
            weights=narration.listed([narration.short(each) for each in model.weights]),
            likelihood=found.log_likelihood,
        )
    return Step(
        caption=caption,
        line=line,
        labels=found.labels,
        n_clusters=len(model.means),
        firmness=own.astype(np.float32),
        shapes=shapes,
        facts={keys.ITERATION: iteration, keys.LOG_LIKELIHOOD: found.log_likelihood},
        curve={keys.LOG_LIKELIHOOD: found.log_likelihood},
    )


def _suggest(audition: Audition, given: MixtureParameters) -> MixtureParameters:
    counts = audition.counts()
    # k-means cuts long groups in pieces or takes two for one, so its count may be off.
    near = dict.fromkeys([*counts[:2], max(counts[0] - 1, min(counts[0], 2)), counts[0] + 1])
    brief = replace(given, max_iter=min(given.max_iter, _TRIAL_ITERATIONS))
    return replace(
        given, k=audition.best(replace(brief, k=min(k, given.max_clusters)) for k in near).k
    )


ALGORITHM = Algorithm(
    name="mixture",
    title=tr("Gaussian mixture"),
    russian_title="Смесь нормальных распределений (EM-алгоритм)",
    summary=tr("Fits k ellipses, and gives each row its probability of being in each."),
    rule=(
        tr("Start with a Gaussian on each cluster of k-means."),
        tr("E: share each row among the Gaussians, by their weighted densities."),
        tr("M: fit each Gaussian's weight, mean and covariance to its shares."),
        tr("Repeat until the likelihood stops rising. A row's cluster is its most probable."),
    ),
    advice=tr(
        "For groups that are stretched, unequal or overlapping, and where you need to know how sure"
        " each row is. It cuts across bent shapes, and clings to columns of few values."
    ),
    source="Dempster, Laird and Rubin, JRSS B 39, 1977.",  # untranslated
    parameters=MixtureParameters,
    run=run,
    main_parameter="k",
    model=Mixture,
    suggest=_suggest,
    seconds=lambda rows, columns: 2e-8 * rows * (columns**2 + 40),
)
