"""The count, the silhouette and J or BIC against one parameter. A click loads that run."""

from dataclasses import dataclass, field, replace

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QPushButton, QStackedLayout, QWidget

from clusterapp.analysis.suggest import Suggester
from clusterapp.analysis.sweep import (
    Sweep,
    SweepRow,
    default_values,
    parse_values,
    sweep,
    sweepable,
)
from clusterapp.engine.parameters import DISTANCE, Spec
from clusterapp.errors import InputError
from clusterapp.gui.insight.sweep_plot import SweepPlot
from clusterapp.gui.insight.varying import unpinned
from clusterapp.gui.parts.fields import NumberField
from clusterapp.gui.parts.result_tab import Notice
from clusterapp.gui.parts.widgets import Choice, Line, column, debounce, label_for, panel, row, tip
from clusterapp.gui.state.computation import Computation
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import shown, term, tr, trn
from clusterapp.project.runs import Settings, engine_parameters, problem_of
from clusterapp.tables.prepared import Prepared
from clusterapp.wording import number

_MEASURES = {
    term("Clusters"): "n_clusters",
    term("Silhouette"): "silhouette",
    term("J, sum of squares"): "sse",
    term("BIC, lower is better"): "bic",
}
_OPTIONAL = ("sse", "bic")
_MOST_WHOLE_STEPS = 40
_POLL_MILLISECONDS = 100
_BEST = tr(
    "The most groups between which the density drops. Where there are none, the best silhouette"
    " after penalties."
)


@dataclass(eq=False)
class _Trial:
    """One sweep. Its worker only ever appends to the lists."""

    prepared: Prepared
    settings: Settings
    """What the form showed when it began."""
    given: Settings
    name: str
    values: list[float]
    rows: list[SweepRow] = field(default_factory=list)

    def work(self) -> None:
        algorithm, problem = self.settings.algorithm, problem_of(self.prepared)
        suggester = Suggester(problem)
        if not self.values:
            around = engine_parameters(self.prepared, unpinned(self.settings, self.name))
            self.values.extend(default_values(algorithm, suggester, around, self.name))
        given = engine_parameters(self.prepared, self.given)
        sweep(algorithm, problem, given, self.name, self.values, self.rows.append, suggester)

    def settings_of(self, row: SweepRow) -> Settings:
        parameters = self.given.parameters
        names = {name for name, spec in parameters.specs().items() if spec.numeric}
        found = {name: getattr(row.parameters, name) for name in (*names, *parameters.missing)}
        return self.given.changed(**found)

    def holds_for(self, prepared: Prepared | None, settings: Settings) -> bool:
        """Loading a point, or setting the swept parameter by hand, leaves a sweep true."""
        mine = self.prepared
        if prepared is None or prepared.table is not mine.table:
            return False
        if prepared.preparation != mine.preparation or settings.name != self.settings.name:
            return False
        known = (self.settings, *(self.settings_of(row) for row in self.rows if not row.error))
        return any(self._rest(each) == self._rest(settings) for each in known)

    def _rest(self, settings: Settings) -> dict[str, object]:
        return {**vars(settings.parameters), self.name: None}


def _range(spec: Spec, name: str, first: object, last: object) -> list[float]:
    low, high = (spec.clean(name, end) for end in (first, last))
    if spec.kind == "integer":
        return parse_values(name, spec, f"{low}:{high}:{(high - low) // _MOST_WHOLE_STEPS + 1}")
    return parse_values(name, spec, f"{low}:{high}")


class SweepTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._due = False
        """Opening the tab starts a sweep; after that, only Live restarts it unasked."""
        self._algorithm = ""
        self._plotted = 0, 0
        self._typed_for: tuple[object, ...] = ()
        """The parameter and the space for which the user gave the range."""
        self.computation: Computation[_Trial, None] = Computation(
            self, tr("Sweeping"), lambda _: None, lambda _: self._show()
        )
        self.parameter = Choice(tr("Parameter to vary"))
        self.parameter.setMinimumWidth(170)
        bound = Spec(label="", help="", kind="number")
        self.ends = [_End(replace(bound, label=label)) for label in (tr("From"), tr("To"))]
        self.state, self.again, self.best = Line(muted=True), QPushButton(), QPushButton()
        self.best.setToolTip(tip(_BEST))
        self.plots = {
            title: SweepPlot(shown(title), measure) for title, measure in _MEASURES.items()
        }
        self.notice = Notice()
        self._charts = panel(row(*self.plots.values(), spacing=4))
        self._pages = QStackedLayout()
        self._pages.addWidget(self.notice)
        self._pages.addWidget(self._charts)
        first, last = self.ends
        controls = row(
            label_for(self.parameter, tr("Vary")), self.parameter,
            label_for(first, tr("from")), first, label_for(last, tr("to")), last,
            (self.state, 1), self.again, self.best,
        )  # fmt: skip
        self.setLayout(column(controls, (self._pages, 1), margin=4, spacing=4))

        self._clock = QTimer(self, interval=_POLL_MILLISECONDS)
        self._clock.timeout.connect(self._show_new_rows)
        self.computation.busy_changed.connect(self._busy_changed)
        self.parameter.activated.connect(self.start)
        self.again.clicked.connect(self._stop_or_start)
        self.best.clicked.connect(lambda: self._load(self._best()))
        for end in self.ends:
            end.edited.connect(self._range_edited)
        for plot in self.plots.values():
            plot.chosen.connect(self._load)
        document, session = workspace.document, workspace.session
        inputs = document.data_changed, document.gesture_ended, session.settings_changed
        search = session.suggestions.search
        debounce(self, self._follow, *inputs, session.live_changed, search.busy_changed)

    @property
    def trial(self) -> _Trial | None:
        return self.computation.key

    def start(self) -> None:
        document, settings = self._workspace.document, self._workspace.session.settings
        # The list of parameters follows a change of algorithm only a moment later.
        if document.prepared is None or self._obstacle() or self._algorithm != settings.name:
            return
        name = self.parameter.value
        spec = settings.parameters.specs()[name]
        # What the user left to be suggested follows the main parameter, as in a single run.
        given = document.choices.settings if name == settings.algorithm.main_parameter else settings
        trial = _Trial(document.prepared, settings, unpinned(given, name), name, [])
        ends = [end.value for end in self.ends]
        try:
            if self._typed_for == self._range_context() and None not in ends:
                trial.values = _range(spec, name, *ends)
        except InputError as error:
            self.computation.reject(trial, error)
        else:
            self.computation.request(trial, trial.work)

    def showEvent(self, event: QShowEvent) -> None:
        self._due = True
        self._follow()

    def _stop_or_start(self) -> None:
        if self.computation.busy:
            self.computation.stop()
        else:
            self.start()

    def _range_context(self) -> tuple[object, ...]:
        document = self._workspace.document
        return document.name, document.preparation, document.choices.algorithm, self.parameter.value

    def _obstacle(self) -> str:
        session, document = self._workspace.session, self._workspace.document
        if document.is_classifying:
            return tr("A sweep varies a clustering. Choose a clustering algorithm on the left.")
        if document.obstacle or session.suggestions.search.error:
            return document.obstacle or str(session.suggestions.search.error)
        if document.in_gesture and self.trial is None:
            return tr("This is updated when you let go.")
        return ""

    def _drop_outdated(self) -> None:
        prepared, settings = self._workspace.document.prepared, self._workspace.session.settings
        if self.trial is not None and not self.trial.holds_for(prepared, settings):
            self.computation.cancel()

    def _follow(self) -> None:
        session = self._workspace.session
        settings = session.settings
        self._drop_outdated()
        if not self.isVisible():
            return
        specs, names = settings.parameters.specs(), sweepable(settings.algorithm)
        labels = {name: f"{specs[name].label} {specs[name].symbol}".strip() for name in names}
        same = self._algorithm == settings.name
        self.parameter.offer(labels, self.parameter.value if same else names[0])
        self._algorithm = settings.name
        if not session.suggestions.search.busy:
            if self.trial is None and (self._due or session.live):
                self.start()
            self._due = False
        self._show()

    def _range_edited(self) -> None:
        given = all(end.value is not None for end in self.ends)
        self._typed_for = self._range_context() if given else ()
        self.start()

    def _busy_changed(self) -> None:
        self._clock.start() if self.computation.busy else self._clock.stop()
        self._show()

    def _show_new_rows(self) -> None:
        if self.trial and (len(self.trial.values), len(self.trial.rows)) != self._plotted:
            self._show()

    def _best(self) -> SweepRow | None:
        trial = self.trial
        return None if trial is None else Sweep(trial.name, tuple(trial.rows)).best

    def _show(self) -> None:
        self._drop_outdated()
        trial, busy, obstacle = self.trial, self.computation.busy, self._obstacle()
        error = self.computation.error
        for control in (self.parameter, *self.ends):
            control.setEnabled(not obstacle)
        if obstacle or trial is None or error or not trial.values:
            if obstacle or error:
                self.notice.say(obstacle or str(error), tone=None if obstacle else "bad")
            elif busy or self._workspace.session.suggestions.search.busy:
                self.notice.say(tr("Choosing a range…"))
            else:
                self.notice.say(
                    tr("Try a range of values, and compare the runs."), tr("Sweep"), self.start
                )
            self._pages.setCurrentWidget(self.notice)
            self.state.show_text("")
            self.again.hide()
            self.best.hide()
        elif self.isVisible():
            self._pages.setCurrentWidget(self._charts)
            self._plot(trial, busy)

    def _plot(self, trial: _Trial, busy: bool) -> None:
        spec, rows, best = (
            trial.settings.parameters.specs()[trial.name],
            trial.rows[:],
            self._best(),
        )
        self._plotted = len(trial.values), len(rows)
        symbol, whole = spec.symbol or trial.name, spec.kind == "integer"
        unit = trial.prepared.space.unit if spec.unit == DISTANCE else shown(spec.unit)
        now = getattr(self._workspace.session.settings.parameters, trial.name)
        for plot in self.plots.values():
            plot.set_axis(symbol, f"{symbol} ({unit})" if unit else symbol, whole, trial.values)
            plot.show_rows(rows, best, now)
        made = [row for row in rows if not row.error]
        for title, measure in _MEASURES.items():
            if measure in _OPTIONAL:
                self.plots[title].setVisible(any(getattr(r, measure) is not None for r in made))
        if self._typed_for != self._range_context():
            for end, value in zip(self.ends, (trial.values[0], trial.values[-1]), strict=True):
                end.show_value(value)
        for end in self.ends:
            end.vary(spec)
        unfinished = len(rows) < len(trial.values)
        if unfinished and busy:
            state = tr("Run {run} of {total}", run=len(rows) + 1, total=len(trial.values))
        elif unfinished:
            state = tr(
                "Stopped at run {run} of {total}", run=len(rows) + 1, total=len(trial.values)
            )
        elif failed := [row.error for row in rows if row.error]:
            state = trn(
                "{n:,} value failed: {why}",
                "{n:,} values failed: {why}",
                len(failed),
                why=failed[0],
            )
        else:
            state = tr("Click a point to load its run.")
        self.state.show_text(f"  {state}")
        self.again.setText(tr("Stop") if busy else tr("Sweep Again"))
        self.again.setVisible(unfinished)
        self.best.setVisible(best is not None and not busy)
        if best is not None:
            self.best.setText(
                tr("★ Load the Best: {symbol} = {value}", symbol=symbol, value=number(best.value))
            )

    def _load(self, row: SweepRow | None) -> None:
        self._drop_outdated()
        if row is not None and row.error:
            self._workspace.told.emit(row.error)
        elif row is not None and self.trial is not None:
            self._workspace.document.set_settings(self.trial.settings_of(row), tr("Load swept run"))
            self._workspace.session.ensure_current()


class _End(NumberField):
    """One end of the range, which steps as the swept parameter does."""

    def __init__(self, spec: Spec) -> None:
        super().__init__(spec)
        self.setFixedWidth(84)

    def vary(self, spec: Spec) -> None:
        self._spec = spec
