"""Background questions to the classifier of the run on show."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject

from clusterapp.analysis.classification import Classifier
from clusterapp.gui.classifying.sources import is_classifying
from clusterapp.gui.state.session import Session
from clusterapp.gui.state.worker import Worker
from clusterapp.project.analyses import CLASSIFICATION
from clusterapp.project.runs import Run

Question = TypeVar("Question")

_PATIENCE_SECONDS = 3


class Judge:
    """One run's classifier, whose search index is built once and in the background."""

    def __init__(self, run: Run) -> None:
        self.run = run

    @cached_property
    def classifier(self) -> Classifier:
        return CLASSIFICATION.of(self.run)


class CurrentClassifier(QObject):
    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self._judge: Judge | None = None
        session.run_changed.connect(self.present)

    def present(self) -> Judge | None:
        """For a k-NN run that is current, or that Live is about to replace."""
        session = self._session
        run, held = session.run, self._judge
        if run is None or not CLASSIFICATION.applies_to(run):
            self._judge = None
        elif held is None or held.run.result is not run.result:
            self._judge = Judge(run)
        fresh = session.current is not None or (session.live and session.busy)
        return self._judge if fresh and is_classifying(session.document) else None


class Asker(QObject, Generic[Question]):
    """Answers the newest question, but gives the one before it time to finish.

    Cancelling would throw away a half-built search index on every move of a drag.
    """

    def __init__(
        self, parent: QObject, answer: Callable[[Question], Any], done: Callable[[Any], None]
    ) -> None:
        super().__init__(parent)
        self._answer, self._done = answer, done
        self._worker = Worker(self, "")
        self._wanted: Question | None = None

    def ask(self, question: Question | None) -> None:
        """None withdraws the question."""
        if question != self._wanted:
            self._wanted = question
            if question is None:
                self._worker.cancel()
            elif not self._worker.busy or self._worker.seconds > _PATIENCE_SECONDS:
                self._start(question)

    def _start(self, question: Question) -> None:
        def answered(value: Any) -> None:
            if self._wanted is not None and self._wanted != question:
                self._start(self._wanted)
            self._done(value)

        answer = self._answer
        # The only failure is a place too far out for distances, where there is nothing to show.
        self._worker.start(lambda: answer(question), answered, lambda _: answered(None))
