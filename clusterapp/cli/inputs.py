"""From a command's flags to the table, preparation and settings that they describe."""

from argparse import Namespace
from dataclasses import replace

import numpy as np

from clusterapp.cli.preparing import chosen_preparation, names_in
from clusterapp.cli.terminal import note
from clusterapp.errors import InputError
from clusterapp.messages import tr, trn
from clusterapp.project.project import Project
from clusterapp.project.runs import Run
from clusterapp.project.storage.files import is_project, open_project
from clusterapp.project.summary import preparation_list
from clusterapp.tables.edits import SetExcluded
from clusterapp.tables.preparation import Preparation
from clusterapp.tables.prepared import Prepared
from clusterapp.tables.reading.opening import ReadOptions, read_table
from clusterapp.tables.source import Kind
from clusterapp.tables.table import Table
from clusterapp.wording import first_few

_MARKS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " ", "point": "."}
_NAMED_COLUMNS = 12


def read_options(options: Namespace) -> ReadOptions:
    kinds: dict[str, Kind] = dict.fromkeys(names_in(options.as_number), "number")
    kinds |= dict.fromkeys(names_in(options.as_text), "text")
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


def load(options: Namespace, typed: str = "") -> tuple[Table, Preparation, Project | None]:
    """The table, how to prepare it, and the project that it came from, if any.

    `typed` is the flag of a distance that was given.
    """
    if not is_project(options.file):
        if options.run is not None:
            raise InputError(
                tr("--run chooses a run of a project, and {path} is a table.", path=options.file)
            )
        table = read_table(options.file, read_options(options))
        return table, chosen_preparation(options, table, None, typed), None
    if replace(read_options(options), keep_excluded=False) != ReadOptions():
        raise InputError(tr("A project's table is already read: leave out the flags for reading."))
    project = open_project(options.file)
    table, saved = project.table, project.preparation
    if options.run is not None:
        prepared = saved_run(project, options.run).prepared
        table, saved = prepared.table, prepared.preparation
    if options.keep_excluded:
        table, _ = SetExcluded(np.flatnonzero(table.excluded), False).apply(table)
    return table, chosen_preparation(options, table, saved, typed), project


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
    for decision in preparation_list(prepared):
        hint = tr("{decision} (To change: {flag})", decision=decision.text, flag=decision.flag)
        note(hint if decision.flag else decision.text)


def with_run(project: Project | None, run: Run, fence: float) -> Project:
    """What --save writes: the project that was read with one more run, or a new project."""
    table, preparation = run.prepared.table, run.prepared.preparation
    project = project or Project(table, preparation)
    if table is project.table:
        project = replace(project, preparation=preparation, settings=run.settings)
    runs = (*project.runs, run)
    return replace(project, runs=runs, current=len(runs) - 1, anomaly_fence=fence)
