"""`clusterapp sweep`."""

from argparse import Namespace
from typing import Any

from clusterapp.analysis.sweep import SweepRow, parse_vary, sweep
from clusterapp.cli.inputs import load, note_preparation
from clusterapp.cli.preparing import typed_distance
from clusterapp.cli.terminal import figure, note, say_json, say_table
from clusterapp.errors import InputError
from clusterapp.messages import tr
from clusterapp.project.runs import Settings, engine_parameters, problem_of
from clusterapp.project.summary import preparation_summary
from clusterapp.tables.prepared import prepare
from clusterapp.wording import number


def main(options: Namespace) -> None:
    settings = Settings.of(options.algorithm, options.parameters)
    algorithm = settings.algorithm
    name, values = parse_vary(algorithm, options.vary or algorithm.main_parameter)
    table, preparation, _ = load(options, typed_distance(settings, [name] if values else []))
    prepared = prepare(table, preparation)
    given = engine_parameters(prepared, settings)
    found = sweep(algorithm, problem_of(prepared), given, name, values)
    if all(row.error for row in found.rows):
        raise InputError(found.rows[0].error)
    best = found.best
    note_preparation(prepared)
    if any(row.sampled for row in found.rows):
        note(tr("The silhouettes are estimated from a sample."))
    if options.json:
        say_json(
            {
                "algorithm": algorithm.name,
                "vary": name,
                **preparation_summary(prepared),
                "best": best and best.value,
                "rows": [_values(row, name) for row in found.rows],
            }
        )
        return
    by_bic = any(row.bic is not None for row in found.rows)
    lines = (_line(row, row is best, row.bic if by_bic else row.sse) for row in found.rows)
    header = [name, tr("clusters"), tr("silhouette"), "BIC" if by_bic else "J", tr("in none"), ""]
    say_table(header, lines, (5,))


def _values(row: SweepRow, name: str) -> dict[str, Any]:
    measures = ("value", "n_clusters", "silhouette", "sse", "bic", "left_out", "converged", "error")
    return {name: row.value} | {measure: getattr(row, measure) for measure in measures}


def _line(row: SweepRow, best: bool, fit: float | None) -> list[str]:
    remarks = [
        row.error,
        tr("best") if best else "",
        "" if row.converged else tr("stopped at a limit"),
    ]
    return [
        f"{row.value:.12g}",
        figure(row.n_clusters, ","),
        figure(row.silhouette),
        "-" if fit is None else number(fit),
        figure(row.left_out, ","),
        "; ".join(filter(None, remarks)),
    ]
