"""A recorded run, for stepping back and forth."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, overload

import numpy as np

from clusterapp.activity import report
from clusterapp.arrays import Labels
from clusterapp.engine.algorithm import Algorithm
from clusterapp.engine.parameters import Parameters
from clusterapp.engine.problem import Problem
from clusterapp.engine.runner import drafts, drain, last_step
from clusterapp.engine.steps import Draft, Step
from clusterapp.messages import tr

MEMORY_CAP = 256 * 2**20
ROW_BY_ROW_LIMIT = 5_000
"""Up to this many rows, every decision is a step of its own."""

_MOST_STEPS = 12_000
_COARSE_STEPS = 200
_KEYFRAME_INTERVAL = 64
"""Labels are stored whole at least this often, which bounds the work of reading a step."""
_BYTES_PER_ITEM = 400
_NO_LABELS = np.empty(0, np.int32)


@dataclass(frozen=True)
class _Entry:
    """A step whose labels are stored whole (`rows` is None) or as changes to the step before."""

    step: Step
    rows: Labels | None
    labels: np.ndarray

    @property
    def nbytes(self) -> int:
        step = self.step
        arrays = self.labels.nbytes + (0 if self.rows is None else self.rows.nbytes)
        arrays += 0 if step.centers is None else step.centers.nbytes
        arrays += 0 if step.firmness is None else step.firmness.nbytes
        arrays += 2 * len(step.shapes) * step.shapes[0].at.nbytes if step.shapes else 0
        items = len(step.shapes) + len(step.facts) + 4
        return arrays + items * _BYTES_PER_ITEM + sys.getsizeof(step.caption)

    def applied_to(self, labels: Labels) -> Labels:
        if self.rows is None:
            return self.labels.astype(np.int32)
        labels[self.rows] = self.labels
        return labels


class Trace(Sequence[Step]):
    """The steps of a run. If they would not fit, only every `stride`-th one is kept."""

    def __init__(self, budget: int = 1) -> None:
        self.budget = budget
        self.stride = 1
        self.nbytes = 0
        self._entries: list[_Entry] = []
        self._latest = _NO_LABELS

    @property
    def is_coarse(self) -> bool:
        return self.budget > 1 or self.stride > 1

    def __len__(self) -> int:
        return len(self._entries)

    @overload
    def __getitem__(self, index: int) -> Step: ...
    @overload
    def __getitem__(self, index: slice) -> list[Step]: ...
    def __getitem__(self, index: Any) -> Step | list[Step]:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return [self[each] for each in chosen]
        first = chosen
        while self._entries[first].rows is not None:
            first -= 1
        labels = _NO_LABELS
        for entry in self._entries[first : chosen + 1]:
            labels = entry.applied_to(labels)
        return replace(self._entries[chosen].step, labels=labels)

    def __iter__(self) -> Iterator[Step]:
        labels = _NO_LABELS
        for entry in self._entries:
            labels = entry.applied_to(labels)
            yield replace(entry.step, labels=labels.copy())

    def outline(self, index: int) -> Step:
        """A step without its labels, at no cost."""
        return self._entries[index].step

    def append(self, step: Step) -> None:
        labels = step.labels.astype(np.min_scalar_type(-step.n_clusters - 1))
        rows = None
        if len(self) % _KEYFRAME_INTERVAL:
            changed = step.labels != self._latest
            if np.count_nonzero(changed) * (4 + labels.itemsize) < labels.nbytes:
                rows = np.flatnonzero(changed).astype(np.int32)
                labels = labels[rows]
        self._entries.append(_Entry(replace(step, labels=_NO_LABELS), rows, labels))
        self._latest = step.labels
        self.nbytes += self._entries[-1].nbytes

    def thin(self) -> None:
        """Drop every second step, freeing the old ones as the new ones are made."""
        waiting, self._entries, self.nbytes = self._entries[::-1], [], 0
        self.stride *= 2
        labels = _NO_LABELS
        for index in range(len(waiting)):
            entry = waiting.pop()
            labels = entry.applied_to(labels)
            if index % 2 == 0:
                self.append(replace(entry.step, labels=labels.copy()))


def record(
    algorithm: Algorithm, problem: Problem, parameters: Parameters, memory_cap: int = MEMORY_CAP
) -> Trace:
    """Run in steps, and keep them within `memory_cap` bytes. The last step holds the result."""
    n_rows = len(problem.points)
    budget = 1 if n_rows <= ROW_BY_ROW_LIMIT else n_rows // _COARSE_STEPS
    most_steps = max(2 * _COARSE_STEPS, min(_MOST_STEPS, 200_000_000 // n_rows))
    trace = Trace(budget)
    seen = 0

    def keep(draft: Draft) -> None:
        nonlocal seen
        if seen % trace.stride == 0:
            step = draft()
            report(step.progress, tr("Recording the steps"))
            trace.append(step)
            # A tenth of the cap is left for the last step, and for the one that overshoots.
            if len(trace) > 1 and (len(trace) > most_steps or trace.nbytes > 0.9 * memory_cap):
                trace.thin()
        seen += 1

    result = drain(drafts(algorithm, problem, parameters, budget), keep)
    trace.append(last_step(result))
    return trace
