"""The session and its background computations, without a window."""

import threading
import time

import pytest
from PySide6.QtCore import QObject

from clusterapp.activity import checkpoint
from clusterapp.errors import InputError
from clusterapp.gui.disposal import discard
from clusterapp.gui.state import computation as computations
from clusterapp.gui.state import session as sessions
from clusterapp.gui.state import suggestions
from clusterapp.gui.state.computation import Computation, Outcome
from clusterapp.gui.state.document import Choices, Document, try_prepare
from clusterapp.gui.state.session import Session, Staleness, State
from clusterapp.gui.state.worker import busy_workers, finish_all
from clusterapp.project.runs import Settings
from clusterapp.tables.edits import SetNumbers
from clusterapp.tables.preparation import Preparation
from clusterapp.tables.table import Table
from tests.gui.driver import PATIENCE
from tests.gui.shell import hold

SIGNALS = "run", "current", "settings", "state", "can_run", "live"


@pytest.fixture
def owner(application):
    yield (parent := QObject())
    finish_all()
    discard(parent)


@pytest.fixture
def until(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)


@pytest.fixture
def settle(until):
    return lambda: until(lambda: not busy_workers())


class Jobs:
    """A computation whose jobs give their key, or raise it, once the gate is open."""

    def __init__(self, owner, interim):
        self.gate = threading.Event()
        self.started, self.done, self.failed = [], [], []
        self.computation = Computation(
            owner, "", self.done.append, self.failed.append, interim=interim
        )

    def request(self, *keys):
        for key in keys:
            self.computation.request(key, lambda key=key: self._work(key))

    def _work(self, key):
        self.started.append(key)
        while not self.gate.wait(0.002):
            checkpoint()
        if isinstance(key, Exception):
            raise key
        return key


@pytest.fixture
def jobs(owner):
    return Jobs(owner, interim=False)


@pytest.fixture
def dragged(owner, monkeypatch):
    """No job grows old, however slow the machine."""
    monkeypatch.setattr(computations, "_LEAST_PATIENCE_SECONDS", 600)
    return Jobs(owner, interim=True)


def test_the_newest_key_wins_and_is_computed_once(jobs, settle):
    jobs.request(1, 2, 2)
    jobs.gate.set()
    settle()
    jobs.request(2)
    assert not jobs.computation.busy
    assert (jobs.done, jobs.started.count(2)) == ([2], 1)
    assert (jobs.computation.outcome, jobs.computation.value) == (Outcome.DONE, 2)


def test_a_young_job_finishes_while_only_the_newest_request_waits(dragged, settle):
    dragged.request(1, 2, 3, 4)
    dragged.gate.set()
    settle()
    assert dragged.started == dragged.done == [1, 4]


def test_going_back_to_the_running_key_drops_the_waiting_one(dragged, settle):
    dragged.request(1, 2, 1)
    dragged.gate.set()
    settle()
    assert dragged.started == dragged.done == [1]
    assert dragged.computation.value == 1


def test_a_slow_job_does_not_hold_up_the_newest_for_long(owner, until, settle):
    jobs = Jobs(owner, interim=True)
    jobs.request(1, 2)
    until(lambda: 2 in jobs.started)
    jobs.gate.set()
    settle()
    assert jobs.done == [2]


def test_a_long_drag_gets_results_from_jobs_slower_than_the_first_patience(
    owner, until, monkeypatch
):
    monkeypatch.setattr(computations, "_LEAST_PATIENCE_SECONDS", 0.1)
    done = []
    computation = Computation(owner, "", done.append, interim=True)

    def move():
        computation.request(object(), lambda: time.sleep(0.3))
        return done

    until(move)


def test_only_the_newest_failure_is_reported(dragged, settle):
    first, last = InputError("first"), InputError("last")
    dragged.request(first, last)
    dragged.gate.set()
    settle()
    assert dragged.failed == [last]
    assert (dragged.computation.outcome, dragged.computation.error) == (Outcome.FAILED, last)


def test_a_stopped_key_stays_stopped_until_it_expires(dragged, settle):
    dragged.request(1, 2)
    dragged.computation.stop()
    dragged.request(2)
    assert (dragged.computation.busy, dragged.computation.outcome) == (False, Outcome.STOPPED)
    dragged.computation.expire()
    dragged.request(2)
    dragged.gate.set()
    settle()
    assert dragged.done == [2]


def test_a_fault_is_raised_and_stops_the_computation(jobs, qtbot, settle):
    jobs.gate.set()
    with qtbot.captureExceptions() as raised:
        jobs.request(ZeroDivisionError())
        settle()
    assert [kind for kind, *_ in raised] == [ZeroDivisionError]
    assert jobs.computation.outcome is Outcome.STOPPED


def test_no_waiting_job_starts_after_the_end(owner, qtbot, monkeypatch):
    monkeypatch.setattr(computations, "_LEAST_PATIENCE_SECONDS", 0.1)
    jobs = Jobs(owner, interim=True)
    jobs.request(1, 2)
    finish_all()
    qtbot.wait(200)
    assert not busy_workers()


@pytest.fixture
def session(owner, settle):
    """Live has found two clusters among six points."""
    document = Document(owner)
    session = Session(owner, document)
    table = Table.from_numbers({"x": [0, 0, 1, 9, 9, 8], "y": [0, 1, 0, 9, 8, 9]})
    choices = Choices(Preparation(("x", "y")), "", {}).with_settings(kmeans(2))
    document.open("points", table, choices, try_prepare(table, choices.preparation))
    session.adopt((), None)
    settle()
    return session


def kmeans(k):
    return Settings.of("kmeans", {"k": k})


def set_k(session, k):
    session.document.set_settings(kmeans(k), "")


def move(session, x):
    session.document.edit(SetNumbers([0], {"x": [x]}), "")


def listen(session):
    heard = []
    for name in SIGNALS:
        getattr(session, f"{name}_changed").connect(lambda name=name: heard.append(name))
    return heard


def test_live_follows_the_settings(session, settle):
    set_k(session, 3)
    assert (session.state, session.staleness) == (State.UPDATING, Staleness.SETTINGS)
    assert session.current is None
    settle()
    assert (session.state, session.current.result.n_clusters) == (State.IDLE, 3)


def test_without_live_a_run_stays_stale_until_asked_for(session, settle):
    session.set_live(False)
    move(session, 2)
    assert (session.state, session.staleness) == (State.IDLE, Staleness.DATA)
    session.document.history.undo()
    assert session.staleness is Staleness.NONE
    move(session, 3)
    session.request_run()
    assert session.state is State.REQUESTED
    settle()
    assert session.current.prepared.table is session.document.table


def test_a_request_waits_for_suggested_values(session, settle, monkeypatch):
    session.set_live(False)
    gate = hold(monkeypatch, suggestions, "complete")
    session.document.set_algorithm("forel")
    assert not session.busy
    session.request_run()
    move(session, 2)
    assert session.state is State.REQUESTED
    gate.set()
    settle()
    assert session.current.settings.name == "forel"


def test_without_live_an_edit_drops_the_requested_run(session, monkeypatch):
    session.set_live(False)
    hold(monkeypatch, sessions, "execute")
    session.request_run()
    move(session, 2)
    assert session.state is State.IDLE and not busy_workers()


def test_stop_holds_until_the_input_changes(session, settle, monkeypatch):
    gate = hold(monkeypatch, sessions, "execute")
    set_k(session, 3)
    session.stop()
    session.set_live(True)
    session.document.set_note("No input")
    assert session.state is State.STOPPED and not busy_workers()
    gate.set()
    set_k(session, 4)
    settle()
    assert session.current.result.n_clusters == 4


def test_a_failure_is_kept_until_the_input_changes(session, settle):
    set_k(session, 7)
    settle()
    assert session.state is State.FAILED and "6 distinct rows" in str(session.error)
    set_k(session, 2)
    assert (session.state, session.error, session.stale) == (State.IDLE, None, False)


def test_an_invalid_form_blocks_runs(session):
    session.set_form_valid(False)
    session.request_run()
    assert (session.can_run, session.busy, session.current) == (False, False, None)


def test_the_history_keeps_requested_runs_and_the_end_of_a_drag(session, settle):
    session.set_live(False)
    set_k(session, 3)
    session.request_run()
    settle()
    session.set_live(True)
    with session.document.gesture("Drag"):
        for x in (2, 3, 4):
            move(session, x)
            settle()
    assert [run.prepared.table.numbers("x")[0] for run in session.runs] == [0, 0, 4]


def test_each_signal_comes_only_for_its_own_change(session, settle):
    heard = listen(session)
    session.set_live(False)
    session.document.set_note("No input")
    assert heard == ["live"]
    heard.clear()
    set_k(session, 3)
    assert heard == ["current", "settings"]
    heard.clear()
    session.request_run()
    settle()
    assert heard == ["state", "run", "current", "state"]
    heard.clear()
    session.rename(0, "Near")
    assert heard == ["run", "current"]
