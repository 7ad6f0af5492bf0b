"""Times our call and its peers in turn, so that a busy machine slows them alike."""

import tracemalloc
from dataclasses import dataclass
from statistics import median
from time import perf_counter


@dataclass(frozen=True)
class Comparison:
    ours: float
    """Median seconds."""
    peer: float
    peer_name: str
    ratio: float
    """Median over the rounds of the fastest peer's time over ours."""


def seconds(call):
    started = perf_counter()
    call()
    return perf_counter() - started


def median_seconds(call, rounds=5):
    """The median time of `call`, after one call to warm it."""
    call()
    return median(seconds(call) for _ in range(rounds))


def peak_megabytes(call):
    """The most that `call` holds at once in Python objects and in NumPy and kernel arrays."""
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def compare(title, ours, peers, *, target=None, agree=None, rounds=3):
    """Print and return how many times faster `ours()` is than the fastest of `peers`.

    `peers` maps names to calls. `agree(our_answer, peer_answer)` must hold for each of them.
    """
    answer = ours()
    for name, peer in peers.items():
        theirs = peer()
        if agree is not None and not agree(answer, theirs):
            raise AssertionError(f"{title}: the answer differs from that of {name}")
    our_times, peer_times = [], {name: [] for name in peers}
    for _ in range(rounds):
        our_times.append(seconds(ours))
        for name, peer in peers.items():
            peer_times[name].append(seconds(peer))
    name = min(peers, key=lambda each: median(peer_times[each]))
    ratio = median(theirs / mine for theirs, mine in zip(peer_times[name], our_times, strict=True))
    found = Comparison(median(our_times), median(peer_times[name]), name, ratio)
    verdict = "" if target is None else f" (target {target:g}×{', SHORT' * (ratio < target)})"
    print(
        f"{title}: {found.ours * 1e3:,.1f} ms, peak {peak_megabytes(ours):,.0f} MB;"
        f" {name} {found.peer * 1e3:,.1f} ms; {ratio:.1f}×{verdict}",
        flush=True,
    )
    return found
