"""k nearest neighbours: rows with a class vote on the rows without one.

`Result.details` holds `ks` and the leave-one-out accuracy of each, `accuracies`; and each
row's `predicted` class, which for a row of known class is its neighbours' vote without it.
"""

from collections.abc import Generator
from dataclasses import dataclass
from functools import partial

import numpy as np

from clusterapp.algorithms import keys
from clusterapp.algorithms.narration import Facts
from clusterapp.arrays import Indices, Labels
from clusterapp.distance import Distance
from clusterapp.engine.algorithm import Algorithm, Drafts
from clusterapp.engine.models.neighbours import Neighbours
from clusterapp.engine.pace import Pace
from clusterapp.engine.parameters import Parameters, parameter
from clusterapp.engine.problem import Classes, Problem
from clusterapp.engine.result import Outcome
from clusterapp.engine.shapes import Circle, Marker, Segment, Shape
from clusterapp.engine.steps import Draft, Step
from clusterapp.errors import InputError, ParameterError
from clusterapp.geometry.voting import MAX_CLASSES, Neighbourhood, Voters, Winners
from clusterapp.messages import NO_MESSAGE, Message, Reason, template, templates, tr, trn

_LARGEST_SEARCHED_K = 50
_ROWS_PER_COLUMN = 10
_SHOWN_LINKS = 60
_SHOWN_CLASSES = 4


class KnnStop(Reason):
    ONE_ROW = template("Only one row has a class, so every row gets that class.")
    BEST = templates(
        "k = {k} is best by leave-one-out: it gets {right:,} of {n:,} row right ({share:.1%}).",
        "k = {k} is best by leave-one-out: it gets {right:,} of {n:,} rows right ({share:.1%}).",
    )
    GIVEN = templates(
        "By leave-one-out, k = {k} gets {right:,} of {n:,} row right ({share:.1%}).",
        "By leave-one-out, k = {k} gets {right:,} of {n:,} rows right ({share:.1%}).",
    )
    CLASSIFIED = templates("{score} Classified {n:,} row.", "{score} Classified {n:,} rows.")


class KnnNote(Reason):
    FEW_ROWS = templates(
        "Only {n:,} row with a class for {columns}: the nearest rows may not be near, and the"
        " accuracy is uncertain. Aim for {aim} rows a column or more.",
        "Only {n:,} rows with a class for {columns}: the nearest rows may not be near, and the"
        " accuracy is uncertain. Aim for {aim} rows a column or more.",
    )
    COLUMNS = templates("{n:,} column", "{n:,} columns")
    ONE_CLASS = template("There is only one class, so every row gets it.")
    LONE = template("Class {name} has only one row, which leave-one-out cannot get right.")
    LONE_AND_OTHERS = templates(
        "Class {name} and {n:,} other have only one row, which leave-one-out cannot get right.",
        "Class {name} and {n:,} others have only one row, which leave-one-out cannot get right.",
    )


@dataclass(frozen=True, kw_only=True)
class KnnParameters(Parameters):
    k: int | None = parameter(
        label=tr("Neighbours"),
        symbol="k",
        kind="integer",
        minimum=1,
        blank=tr("best by leave-one-out"),
        help=tr("How many of the nearest rows vote. Few follow the data closely; many smooth it."),
    )


def few_rows_warning(rows: int, columns: int) -> Message:
    """Empty unless there are too few training rows for the columns."""
    if rows >= _ROWS_PER_COLUMN * columns:
        return NO_MESSAGE
    return KnnNote.FEW_ROWS(n=rows, columns=KnnNote.COLUMNS(n=columns), aim=_ROWS_PER_COLUMN)


def _run(problem: Problem, parameters: KnnParameters, pace: Pace) -> Drafts:
    classes = _checked_classes(problem, parameters.k)
    voters = Voters(problem.points, classes.codes, problem.distance)
    steps = _StepBuilder(problem, classes, voters)
    known, unknown = voters.rows, np.flatnonzero(classes.codes < 0)

    searched = range(1, max(1, min(_LARGEST_SEARCHED_K, len(known) - 1)) + 1)
    ks = np.array(sorted({*searched, parameters.k or 1}))
    winners, right = yield from _leave_one_out(voters, ks, steps, pace)
    chosen = int(np.searchsorted(ks, parameters.k) if parameters.k else right.argmax())
    k = int(ks[chosen])
    accuracies = right / len(known) if len(known) > 1 else np.full(len(ks), np.nan)
    predicted = steps.predicted
    predicted[known] = winners[voters.bloc_of_row, chosen]
    del winners
    score = _score_sentence(k, int(right[chosen]), len(known), searched=parameters.k is None)
    yield partial(steps.overview, score, {"k": k, keys.ACCURACY: float(accuracies[chosen])})

    for part in pace.slices(len(unknown)):
        rows = unknown[part]
        predicted[rows] = voters.vote(problem.points[rows], np.array([k]))[0][:, 0]
        yield partial(steps.ballot, int(rows[-1]), k, part.stop / len(unknown))
    if pace.stepping and not len(unknown) and len(known) > 1:
        # With nothing to classify, the votes worth watching are those behind the accuracy.
        for part in pace.slices(len(known)):
            yield partial(steps.ballot, int(known[part.stop - 1]), k, part.stop / len(known))

    return Outcome(
        labels=steps.labels(),
        model=Neighbours(problem.points, classes, k, problem.distance),
        n_iter=1,
        stopped=KnnStop.CLASSIFIED(score=score, n=len(unknown)) if len(unknown) else score,
        notes=_notes(classes, len(known), problem.points.shape[1]),
        details={"ks": ks, "accuracies": accuracies, "predicted": predicted},
    )


def _checked_classes(problem: Problem, k: int | None) -> Classes:
    classes = problem.classes
    if classes is None:
        raise InputError(
            tr("No row has a class yet: choose a class column, or give some rows a class.")
        )
    known = int((classes.codes >= 0).sum())
    if not known:
        raise InputError(tr("No row has a class to learn from. Give some rows a class."))
    if len(classes.names) > MAX_CLASSES:
        raise InputError(
            trn(
                "The class column has {n:,} different value, and the limit is {limit:,}. Choose a"
                " column that names groups.",
                "The class column has {n:,} different values, and the limit is {limit:,}. Choose a"
                " column that names groups.",
                len(classes.names),
                limit=MAX_CLASSES,
            )
        )
    if k is not None and k > known:
        message = trn(
            "k is {k:,}, above the {n:,} row with a class.",
            "k is {k:,}, above the {n:,} rows with a class.",
            known,
            k=k,
        )
        raise ParameterError("k", message)
    return classes


def _leave_one_out(
    voters: Voters, ks: Indices, steps: "_StepBuilder", pace: Pace
) -> Generator[Draft, None, tuple[Winners, Indices]]:
    """Each bloc's winner at each k, and how many rows each k gets right."""
    total = len(voters.bloc_sizes)
    winners = np.empty((total, len(ks)), np.int16)
    right = np.zeros(len(ks), np.int64)
    for part in Pace().slices(total):
        winners[part], _ = voters.vote_on_blocs(part, ks)
        hits = winners[part] == voters.bloc_classes[part, None]
        right += np.einsum("i,ij->j", voters.bloc_sizes[part], hits)
        if not pace.stepping:
            caption = tr("Classifying each row of known class without itself, for every k.")
            yield partial(steps.overview, caption, {}, progress=part.stop / total)
    return winners, right


def _score_sentence(k: int, right: int, known: int, searched: bool) -> Message:
    if known == 1:
        return KnnStop.ONE_ROW()
    sentence = KnnStop.BEST if searched else KnnStop.GIVEN
    return sentence(k=k, right=right, n=known, share=right / known)


def _notes(classes: Classes, known: int, columns: int) -> tuple[Message, ...]:
    sizes = np.bincount(classes.codes[classes.codes >= 0])
    notes = [few_rows_warning(known, columns)]
    if np.count_nonzero(sizes) == 1:
        notes.append(KnnNote.ONE_CLASS())
    elif len(single := np.flatnonzero(sizes == 1)):
        lone = KnnNote.LONE if len(single) == 1 else KnnNote.LONE_AND_OTHERS
        notes.append(lone(name=classes.names[single[0]], n=len(single) - 1))
    return tuple(filter(None, notes))


class _StepBuilder:
    def __init__(self, problem: Problem, classes: Classes, voters: Voters) -> None:
        self._problem, self._classes, self._voters = problem, classes, voters
        self.predicted: Labels = np.full(len(classes.codes), -1, np.int32)

    def labels(self) -> Labels:
        codes = self._classes.codes
        return np.where(codes >= 0, codes, self.predicted).astype(np.int32)

    def overview(self, caption: str, facts: Facts, progress: float | None = None) -> Step:
        return Step(
            caption=caption,
            line=0,
            n_clusters=len(self._classes.names),
            labels=self.labels(),
            facts=facts,
            progress=progress,
        )

    def ballot(self, row: int, k: int, progress: float) -> Step:
        points, names = self._problem.points, self._classes.names
        actual = int(self._classes.codes[row])
        near = self._voters.neighbourhood(points[row], k, row if actual >= 0 else None)
        tied = np.count_nonzero(near.votes == near.votes[near.winner]) > 1
        reach, size, winner = float(near.distances[-1]), len(near.rows), names[near.winner]
        sentences = [self._tally(row, k, near)]
        if tied:
            sentences.append(
                tr(
                    "The vote ties, and goes by the nearest member, then by name, to {name}.",
                    name=winner,
                )
            )
        else:
            sentences.append(tr("The vote goes to {name}.", name=winner))
        if actual == near.winner:
            sentences.append(tr("That is right."))
        elif actual >= 0:
            sentences.append(tr("It is {name}.", name=names[actual]))
        for_winner = self._classes.codes[near.rows[:_SHOWN_LINKS]] == near.winner
        radius = self._problem.distance.chord(reach)
        shapes: list[Shape] = [Circle(points[row], radius, cluster=near.winner)]
        shapes += [
            Segment(points[row], points[other], role="accepted" if agrees else "refused")
            for other, agrees in zip(near.rows, for_winner, strict=False)
        ]
        probability = float(near.probabilities[near.winner])
        shapes.append(Marker(points[row], f"{winner} {probability:.0%}"))
        return Step(
            caption=" ".join(sentences),
            line=3 if tied else 1 if size > k else 2,
            n_clusters=len(self._classes.names),
            labels=self.labels(),
            shapes=tuple(shapes),
            facts={
                keys.ROW: self._problem.row_number(row),
                keys.NEIGHBOURS: size,
                keys.FARTHEST_NEIGHBOUR: reach,
                keys.PREDICTED: winner,
                keys.PROBABILITY: probability,
            },
            progress=progress,
        )

    def _tally(self, row: int, k: int, near: Neighbourhood) -> str:
        ranked = sorted(np.flatnonzero(near.votes), key=lambda code: -near.votes[code])
        votes = [
            tr("{votes:,} for {name}", votes=near.votes[code], name=self._classes.names[code])
            for code in ranked[:_SHOWN_CLASSES]
        ]
        if len(ranked) > _SHOWN_CLASSES:
            votes.append("…")
        size, reach = len(near.rows), float(near.distances[-1])
        values = {"row": self._problem.row_number(row), "reach": reach, "votes": ", ".join(votes)}
        if size > k:
            return trn(
                "Row {row:,} has {n:,} neighbour within {reach} (k = {k}, with ties): {votes}.",
                "Row {row:,} has {n:,} neighbours within {reach} (k = {k}, with ties): {votes}.",
                size,
                k=k,
                **values,
            )
        return trn(
            "Row {row:,} has {n:,} neighbour within {reach}: {votes}.",
            "Row {row:,} has {n:,} neighbours within {reach}: {votes}.",
            size,
            **values,
        )


ALGORITHM = Algorithm(
    name="knn",
    title=tr("k nearest neighbours"),
    russian_title="Метод k ближайших соседей",
    summary=tr("Rows with a class vote on the rows nearest to them."),
    rule=(
        tr("Score k by classifying each row of known class without itself."),
        tr("Take a row's k nearest rows of known class, and all that tie with the last."),
        tr("A class's probability is its share of them; the largest wins."),
        tr("A tied vote goes to the class with the nearest member, then to the first by name."),
    ),
    advice=(
        tr(
            "Use it when some rows already have a class and you want one for the rest. It follows"
            " borders of any shape. It suffers from columns that have nothing to do with the class,"
            " from unequal scales, and from having few rows for the number of columns."
        )
    ),
    source="Cover and Hart, Nearest neighbor pattern classification, 1967.",  # untranslated
    parameters=KnnParameters,
    run=_run,
    main_parameter="k",
    model=Neighbours,
    distances=tuple(Distance),
)
