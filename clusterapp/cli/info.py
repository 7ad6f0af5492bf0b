"""`clusterapp info`."""

from argparse import Namespace
from typing import Any

import numpy as np

from clusterapp.cli.inputs import load, note_reading
from clusterapp.cli.terminal import say, say_json, say_table
from clusterapp.messages import tr, trn
from clusterapp.project.summary import parameter_text, stated_parameters
from clusterapp.tables.changes import Changes
from clusterapp.tables.reading.aside import left_out_lines
from clusterapp.tables.reading.columns import explained_reason
from clusterapp.tables.table import Column, Table
from clusterapp.wording import number

_LISTED_STRAYS = 20
_LISTED_LINES = 50
_KINDS = {"number": tr("number"), "text": tr("text")}
_READING_LABELS = {
    "format": tr("format"),
    "separator": tr("separator"),
    "decimal": tr("decimal"),
    "encoding": tr("encoding"),
    "sheet": tr("sheet"),
    "sheets": tr("sheets"),
    "header_row": tr("header row"),
}


def main(options: Namespace) -> None:
    table, preparation, project = load(options)
    source, dialect = table.source, table.source.dialect
    columns = [
        _column(table, column, column.name in preparation.columns) for column in table.columns
    ]
    reading: dict[str, Any] = {"format": source.format}
    if source.format == "text":
        reading |= {name: getattr(dialect, name) for name in ("separator", "decimal", "encoding")}
    if source.format == "workbook":
        reading |= {"sheet": source.sheet, "sheets": list(source.sheets)}
    if source.format in ("text", "workbook"):
        reading["header_row"] = source.header_row
    saved = project.runs if project else ()
    runs = [
        {
            "algorithm": run.settings.name,
            "parameters": stated_parameters(run.settings),
            "n_clusters": run.result.n_clusters,
        }
        for run in saved
    ]
    note_reading(table)
    aside = [
        {"line": e.line, "reason": e.reason.name.lower(), "text": e.text} for e in source.set_aside
    ]
    excluded = np.flatnonzero(table.excluded)
    if options.json:
        scaling = {"scale": preparation.scale, "scale_reason": preparation.scale_reason}
        rest: dict[str, Any] = {
            "notes": table.notes,
            "set_aside": aside,
            "n_set_aside": source.n_set_aside,
        }
        rest |= {"excluded": (excluded + 1).tolist()} | ({"runs": runs} if project else {})
        say_json({"rows": table.n_rows, "columns": columns} | reading | scaling | rest)
        return
    size = (
        trn("{n:,} row", "{n:,} rows", table.n_rows),
        trn("{n:,} column", "{n:,} columns", len(columns)),
    )
    how = (f"{_READING_LABELS[name]} {value!r}" for name, value in reading.items())
    say(f"{', '.join(size)}: {', '.join(how)}.", "")
    header = [tr("column"), tr("kind"), tr("missing"), tr("mean"), tr("used")]
    say_table(header, map(_line, columns), (0, 1, 4))
    if reason := preparation.scale_reason:
        say("", tr("Scale: {scale}, because {reason}.", scale=preparation.scale, reason=reason))
    else:
        say("", tr("Scale: {scale}.", scale=preparation.scale))
    if changes := Changes.of(table):
        say(changes.sentence)
    if left_out := left_out_lines(table, _LISTED_LINES):
        say("", tr("Not among the rows clustered:"))
        lines = ([str(each.line), each.why, each.text] for each in left_out)
        say_table([tr("line"), tr("why"), tr("text")], lines, (1, 2))
    for place, run in enumerate(saved, 1):
        say(
            trn(
                "Run {number}: {algorithm} ({parameters}), {n:,} cluster.",
                "Run {number}: {algorithm} ({parameters}), {n:,} clusters.",
                run.result.n_clusters,
                number=place,
                algorithm=run.settings.name,
                parameters=parameter_text(run.settings),
            )
        )


def _column(table: Table, column: Column, used: bool) -> dict[str, Any]:
    return {
        "name": column.name,
        "kind": column.kind,
        "used": used,
        "missing": int(column.missing),
        "mean": column.mean,
        "reason": "" if used else explained_reason(table, column) or tr("not chosen"),
        "strays": [
            {"row": row + 1, "text": table.text(row, column.name)}
            for row in column.strays[:_LISTED_STRAYS].tolist()
        ],
    }


def _line(column: dict[str, Any]) -> list[str]:
    mean = "" if column["mean"] is None else number(column["mean"])
    used = tr("yes") if column["used"] else tr("no: {reason}", reason=column["reason"])
    return [column["name"], _KINDS[column["kind"]], f"{column['missing']:,}", mean, used]
