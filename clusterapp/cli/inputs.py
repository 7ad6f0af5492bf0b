"""From a command's flags to the table, preparation and settings that they describe."""

import csv
import re
from argparse import Namespace
from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from clusterapp.cli.terminal import note
from clusterapp.engine.parameters import DISTANCE
from clusterapp.errors import InputError
from clusterapp.messages import tr, trn
from clusterapp.project.project import Project
from clusterapp.project.runs import Run, Settings
from clusterapp.project.storage.files import is_project, open_project
from clusterapp.project.summary import preparation_sentences
from clusterapp.tables.edits import SetExcluded
from clusterapp.tables.preparation import Preparation, Prepared, choose_preparation, prepare
from clusterapp.tables.reading.opening import ReadOptions, read_table
from clusterapp.tables.source import Kind
from clusterapp.tables.table import Table
from clusterapp.wording import first_few

_MARKS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " ", "point": "."}
_NAMED_COLUMNS = 12
_BRACKETED = re.compile(r'(?:^|(?<=,)) *(?:("(?:[^"]|"")*")|\[([^\]]*,[^\]]*)\])(?= *(?:,|$))')


def read_options(options: Namespace) -> ReadOptions:
    kinds: dict[str, Kind] = dict.fromkeys(_names(options.as_number), "number")
    kinds |= dict.fromkeys(_names(options.as_text), "text")
    return ReadOptions(
        sheet=options.sheet,
        separator=_MARKS.get(options.separator, options.separator),
        decimal=_MARKS.get(options.decimal, options.decimal),
        encoding=options.encoding,
        header_row=options.header_row,
        kinds=kinds,
        keep_lines=options.keep_lines,
        keep_excluded=options.keep_excluded,
    )


def _names(text: str | None, known: Collection[str] = ()) -> list[str]:
    """Names between commas. One that holds a comma is in [brackets], or in double quotes."""
    if text and text in known:
        return [text]
    text = _BRACKETED.sub(
        lambda found: found[1] or '"' + found[2].replace('"', '""') + '"', text or ""
    )
    try:
        names = next(csv.reader([text], skipinitialspace=True), [])
    except csv.Error:
        raise InputError(tr("{text!r} is not a list of names between commas.", text=text)) from None
    return [name.strip() for name in names if name.strip()]


def saved_run(project: Project, number: int | None) -> Run:
    """Run `number`, from 1; by default the one that was on show."""
    if not project.runs:
        raise InputError(tr("The project holds no result. Run an algorithm, and save it again."))
    if number is None:
        return project.runs[-1 if project.current is None else project.current]
    if not 1 <= number <= len(project.runs):
        raise InputError(
            trn(
                "There is no run {number}: the project has {n:,} run.",
                "There is no run {number}: the project has {n:,} runs.",
                len(project.runs),
                number=number,
            )
        )
    return project.runs[number - 1]


def load(options: Namespace) -> tuple[Table, Preparation, Project | None]:
    """The table, how to prepare it, and the project that it came from, if any."""
    if not is_project(options.file):
        if options.run is not None:
            raise InputError(
                tr("--run chooses a run of a project, and {path} is a table.", path=options.file)
            )
        table = read_table(options.file, read_options(options))
        return table, _chosen(options, table, None), None
    if replace(read_options(options), keep_excluded=False) != ReadOptions():
        raise InputError(tr("A project's table is already read: leave out the flags for reading."))
    project = open_project(options.file)
    table, saved = project.table, project.preparation
    if options.run is not None:
        prepared = saved_run(project, options.run).prepared
        table, saved = prepared.table, prepared.preparation
    if options.keep_excluded:
        table, _ = SetExcluded(np.flatnonzero(table.excluded), False).apply(table)
    return table, _chosen(options, table, saved), project


def _chosen(options: Namespace, table: Table, saved: Preparation | None) -> Preparation:
    """The flags, over the project's choices, over the defaults."""
    columns: Iterable[str] | None = saved.columns if saved else None
    log: Iterable[str] = saved.log if saved else ()
    target = getattr(options, "target", None)
    if options.columns is not None:
        columns = _names(options.columns, table.names)
    if options.log is not None:
        log = _names(options.log, table.names)
    scale = options.scale or (saved.scale if saved and options.columns is None else "auto")
    missing = options.missing or (saved.missing if saved else "drop")
    chosen = choose_preparation(table, columns, scale, missing, log, target)
    if options.log is not None and (unused := [n for n in log if n not in chosen.columns]):
        raise InputError(
            tr("--log names {name!r}, which is not among the columns used.", name=unused[0])
        )
    return chosen


def prepare_for(
    settings: Settings, table: Table, preparation: Preparation, also_given: Iterable[str] = ()
) -> Prepared:
    """Prepare the table, unless a distance's unit is ambiguous. `also_given` are being swept."""
    parameters = settings.parameters
    given = {name for name, value in parameters.as_dict().items() if value is not None}
    given.update(also_given, *(change.values for change in parameters.recorded_changes))
    if preparation.scale_reason and preparation.scale != "none":
        for name, spec in parameters.specs().items():
            if spec.unit == DISTANCE and name in given:
                raise InputError(
                    tr(
                        "The unit of --{flag} is ambiguous, as {reason}. Add --scale none for the"
                        " file's units, or --scale zscore for standard deviations.",
                        flag=name.replace("_", "-"),
                        reason=preparation.scale_reason,
                    )
                )
    return prepare(table, preparation)


def note_reading(table: Table) -> None:
    note(*table.notes)
    if table.source.n_set_aside and table.source.path is not None:
        note(tr("--keep-lines makes rows of the lines that were set aside."))
    if table.excluded.any():
        note(tr("--keep-excluded includes the excluded rows."))


def note_preparation(prepared: Prepared) -> None:
    """Said only once the work is done, so that a mistake gets one line and no more."""
    table, names = prepared.table, prepared.preparation.columns
    listed = first_few(names, _NAMED_COLUMNS, "...")
    note_reading(table)
    note(
        trn(
            "Used {n:,} row of: {listed}.",
            "Used {n:,} rows of: {listed}.",
            len(prepared.rows),
            listed=listed,
        )
    )
    note(*preparation_sentences(prepared))


def with_run(project: Project | None, run: Run, fence: float) -> Project:
    """What --save writes: the project that was read with one more run, or a new project."""
    table, preparation = run.prepared.table, run.prepared.preparation
    project = project or Project(table, preparation)
    if table is project.table:
        project = replace(project, preparation=preparation, settings=run.settings)
    runs = (*project.runs, run)
    return replace(project, runs=runs, current=len(runs) - 1, anomaly_fence=fence)
