"""How many runs the history keeps, and how much memory they may hold."""

from clusterapp.project.runs import Run

_MOST_RUNS = 50
_HISTORY_BYTES = 300 * 2**20


def append_within_limits(runs: list[Run], run: Run) -> None:
    """The oldest runs make room, except those whose clusters the user has named or coloured."""
    unnamed = [each for each in runs if not (each.names or each.colors)]
    runs.append(run)
    while unnamed and (len(runs) > _MOST_RUNS or _weight(runs) > _HISTORY_BYTES):
        runs.remove(unnamed.pop(0))


def _weight(runs: list[Run]) -> int:
    """The memory that the earlier runs hold beyond what the newest needs anyway."""
    *earlier, newest = runs
    others = {run.prepared for run in earlier} - {newest.prepared}
    results = sum(3 * run.result.labels.nbytes for run in earlier)  # With their distances.
    held = {key: size for run in earlier for key, size in _array_bytes(run).items()}
    results += sum(held[key] for key in held.keys() - _array_bytes(newest).keys())
    return results + sum(prepared.points.nbytes for prepared in others)


def _array_bytes(run: Run) -> dict[int, int]:
    """By identity, since the cuts of one tree share their arrays."""
    return {id(a): a.nbytes for a in (run.result.model.points, *run.result.details.values())}
