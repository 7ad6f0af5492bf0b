"""`clusterapp info`."""

from argparse import Namespace
from typing import Any

import numpy as np

from clusterapp.cli.inputs import load, note_reading
from clusterapp.cli.terminal import say, say_json, say_table
from clusterapp.messages import tr, trn
from clusterapp.project.summary import parameter_text, stated_parameters
from clusterapp.tables.changes import Changes
from clusterapp.tables.decisions import code_text, coded_cells, missing_count, why_unused
from clusterapp.tables.preparation import Preparation
from clusterapp.tables.reading.aside import left_out_lines
from clusterapp.tables.reading.columns import explained_reason
from clusterapp.tables.roles import Role
from clusterapp.tables.table import Column, Table
from clusterapp.wording import number

_LISTED_STRAYS = 20
_LISTED_LINES = 50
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
    columns = [_column(table, column, preparation) for column in table.columns]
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
        scaling: dict[str, Any] = {
            "scale": preparation.scale,
            "scale_reason": preparation.scale_reason,
            "log": preparation.log,
        }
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
    header = [tr("column"), tr("role"), tr("because"), tr("missing"), tr("mean"), tr("used")]
    say_table(header, map(_line, columns), (0, 1, 2, 5))
    if reason := preparation.scale_reason:
        say("", tr("Scale: {scale}, because {reason}.", scale=preparation.scale, reason=reason))
    else:
        say("", tr("Scale: {scale}.", scale=preparation.scale))
    if preparation.log:
        say(tr("Logarithm of: {columns}.", columns=", ".join(preparation.log)))
    if codes := dict.fromkeys(code for each in columns for code in each["missing_codes"]):
        say(tr("Missing codes: {codes}.", codes=", ".join(map(code_text, codes))))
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


def _column(table: Table, column: Column, chosen: Preparation) -> dict[str, Any]:
    name, used = column.name, column.name in chosen.columns
    codes, role = chosen.codes(name), chosen.role(column)
    why = (
        explained_reason(table, column) if name not in chosen.roles else why_unused(column, chosen)
    )
    return {
        "name": name,
        "label": column.declared.label,
        "kind": column.kind,
        "role": role.value,
        "role_reason": chosen.role_reason(column),
        "order": chosen.order(column) if role is Role.ORDINAL else [],
        "used": used,
        "missing": missing_count(table, column, chosen),
        "missing_codes": [code for code in codes if coded_cells(table, name, code)],
        "mean": column.mean(codes),
        "reason": "" if used else why or tr("not chosen"),
        "strays": [
            {"row": row + 1, "text": table.text(row, column.name)}
            for row in column.strays[:_LISTED_STRAYS].tolist()
        ],
    }


def _line(column: dict[str, Any]) -> list[str]:
    mean = "" if column["mean"] is None else number(column["mean"])
    used = tr("yes") if column["used"] else tr("no: {reason}", reason=column["reason"])
    return [
        column["name"],
        Role(column["role"]).word,
        column["role_reason"],
        f"{column['missing']:,}",
        mean,
        used,
    ]
