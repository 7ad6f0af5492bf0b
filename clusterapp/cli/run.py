"""`clusterapp run` and `clusterapp classify`."""

import os
from argparse import Namespace
from itertools import combinations
from pathlib import Path

from clusterapp import activity, algorithms
from clusterapp.analysis.anomalies import FENCE
from clusterapp.analysis.auto import Candidate, Choice, choose
from clusterapp.analysis.makeup import Shares
from clusterapp.arrays import Floats
from clusterapp.cli import analyses
from clusterapp.cli.inputs import load, note_preparation, with_run
from clusterapp.cli.preparing import typed_distance
from clusterapp.cli.terminal import note, say, say_json, say_table
from clusterapp.engine.trace import record
from clusterapp.errors import InputError
from clusterapp.messages import tr, trn
from clusterapp.project.analyses import CLASSIFICATION
from clusterapp.project.export.tables import export_centers, export_run, export_steps, protect
from clusterapp.project.predictor import Predictor, disclosure
from clusterapp.project.project import Project
from clusterapp.project.report.page import write_report
from clusterapp.project.runs import (
    Run,
    Settings,
    engine_parameters,
    execute,
    execute_for,
    problem_of,
)
from clusterapp.project.storage.carrying import holds_removed_cells
from clusterapp.project.storage.files import SUFFIX, is_project, save_model, save_project
from clusterapp.project.summary import (
    choice_summary,
    cluster_name,
    original_means,
    parameter_text,
    summarize,
    tally,
    typical_values,
)
from clusterapp.tables.prepared import prepare
from clusterapp.tables.writing.formats import table_format

_OUTPUTS = ("output", "save", "model", "report", "steps", "centers_out")
_SHOWN_CLUSTERS, _SHOWN_COLUMNS = 50, 10


def main(options: Namespace) -> None:
    automatic, choice = options.algorithm == algorithms.AUTO, None
    if automatic and options.clusters is not None:
        raise InputError(tr("auto chooses the number of clusters. To give it, name an algorithm."))
    settings = Settings.of(
        algorithms.CLUSTERING[0] if automatic else options.algorithm, options.parameters
    )
    if options.clusters is not None and settings.algorithm.main_parameter in options.parameters:
        flag = settings.algorithm.main_parameter.replace("_", "-")
        raise InputError(
            tr("--clusters searches for --{flag}: give only one of the two.", flag=flag)
        )
    table, preparation, project = load(options, typed_distance(settings))
    _check_outputs(options, table.source.path)
    prepared = prepare(table, preparation)
    if getattr(options, "compare", None) is not None:
        table.column(options.compare)
    options.anomalies |= options.fence is not None
    if options.fence is None:
        options.fence = project.anomaly_fence if project else FENCE

    if automatic:
        choice = choose(problem_of(prepared))
        settings = Settings.offered(choice.best)
    activity.report(None, tr("Running {algorithm}", algorithm=settings.algorithm.title))
    if options.clusters is None:
        run = execute(prepared, settings)
    else:
        run = execute_for(prepared, settings, options.clusters)
    found = analyses.asked_for(run, options)
    written = _write(run, project, options)

    note_preparation(prepared)
    if suggested := options.clusters is None and settings.parameters.missing:
        note(tr("Suggested from the data: {parameters}.", parameters=", ".join(suggested)))
    note(*run.result.notes, *written)
    if options.json:
        chosen = choice_summary(choice) if choice else {}
        say_json(
            summarize(run) | chosen | {name: section.values for name, section in found.items()}
        )
        return
    if CLASSIFICATION.applies_to(run):
        _say_classification(run)
    else:
        _say_clustering(run)
    if choice is not None:
        _say_choice(choice)
    for section in found.values():
        say("", section.text)
        if section.rows:
            say_table(section.header, section.rows, section.text_columns)


def _check_outputs(options: Namespace, source: Path | None) -> None:
    """Before the run, which may be long, and before any of the files is written."""
    paths = [path for name in _OUTPUTS if (path := getattr(options, name)) is not None]
    for path in paths:
        protect(path, options.file, source, force=options.force)
        if not os.path.isdir(path.parent):  # noqa: PTH112 (it never raises)
            raise InputError(
                tr(
                    "Cannot write {path}: the folder {folder} does not exist.",
                    path=path,
                    folder=path.parent,
                )
            )
    for path in filter(None, (options.output, options.steps, options.centers_out)):
        table_format(path)
    for path in filter(None, (options.save, options.model)):
        if not is_project(path):
            raise InputError(
                tr("End the name in {suffix}, or {path} will not open.", suffix=SUFFIX, path=path)
            )
    for first, second in combinations(paths, 2):
        if os.path.realpath(first) == os.path.realpath(second):
            raise InputError(
                tr("{first} is named for two outputs. Give each its own file.", first=first)
            )


def _write(run: Run, project: Project | None, options: Namespace) -> list[str]:
    """Write the files asked for, and return what to say about them."""
    tables, notes, force = [], [], options.force
    if options.output:
        fence = options.fence if options.anomalies else None
        tables.append(
            export_run(
                run, options.output, verbatim=options.verbatim, force=force, anomaly_fence=fence
            )
        )
    if options.centers_out:
        tables.append(
            export_centers(run, options.centers_out, verbatim=options.verbatim, force=force)
        )
    if options.steps:
        parameters = engine_parameters(run.prepared, run.settings)
        trace = record(run.settings.algorithm, problem_of(run.prepared), parameters)
        tables.append(
            export_steps(run, trace, options.steps, verbatim=options.verbatim, force=force)
        )
        if trace.stride > 1:
            notes.append(
                tr("The run is long, so the table has one step in {stride}.", stride=trace.stride)
            )
    for written in tables:
        notes += [
            trn(
                "Wrote {n:,} row to {path}.",
                "Wrote {n:,} rows to {path}.",
                written.rows,
                path=written.path,
            ),
            *written.notes,
        ]
    if any(written.guarded for written in tables):
        notes.append(tr("--verbatim leaves such cells as they are."))
    if options.report:
        write_report(run, options.report, anomaly_fence=options.fence, force=force)
        notes.append(tr("Wrote the report to {path}.", path=options.report))
    if options.save:
        saved = with_run(project, run, options.fence)
        save_project(saved, options.save)
        if holds_removed_cells(saved):
            notes.append(tr("Earlier runs were saved without the deleted and overwritten cells."))
        notes.append(tr("Saved the project as {path}.", path=options.save))
    if options.model:
        save_model(Predictor.of(run, options.fence), options.model)
        notes += [tr("Saved the model as {path}.", path=options.model), disclosure(run)]
    return notes


def _say_clustering(run: Run) -> None:
    result, columns = run.result, run.prepared.preparation.columns
    say(
        f"{run.settings.name}: {parameter_text(run.settings)}",
        f"{tally(run)}. {result.stopped}",
        "",
    )
    typical = list(typical_values(run, original_means(run)).items())[:_SHOWN_COLUMNS]

    def cell(cluster: int, name: str, values: Floats | Shares) -> str:
        if isinstance(values, Shares):
            return values.text(cluster)
        return run.prepared.space.encoder_of[name].text(values[cluster])

    def line(c: int) -> list[str]:
        return [str(c + 1), f"{result.sizes[c]:,}", *(cell(c, *each) for each in typical)]

    lines = map(line, range(min(result.n_clusters, _SHOWN_CLUSTERS)))
    say_table([tr("cluster"), tr("rows"), *columns[:_SHOWN_COLUMNS]], lines)
    if result.n_clusters > _SHOWN_CLUSTERS or len(columns) > _SHOWN_COLUMNS:
        say(tr("These are the first of the means; --json gives them all."))
    if loose := len(result.labels) - int(result.sizes.sum()):
        say(trn("In no cluster: {n:,} row.", "In no cluster: {n:,} rows.", loose))


def _say_choice(choice: Choice) -> None:
    say("", choice.reason)
    if choice.alternatives:
        lines = (
            [each.algorithm.name, _flags(each), f"{each.clusters:,}", each.verdict.headline]
            for each in choice.alternatives
        )
        say_table([tr("runner-up"), "", tr("clusters"), ""], lines, (0, 1, 3))


def _flags(candidate: Candidate) -> str:
    names = candidate.algorithm.parameters().missing
    values = (f"{getattr(candidate.parameters, name):.12g}" for name in names)
    return " ".join(f"--{n.replace('_', '-')} {v}" for n, v in zip(names, values, strict=True))


def _say_classification(run: Run) -> None:
    confusion = CLASSIFICATION.of(run).confusion[:_SHOWN_CLUSTERS, :_SHOWN_CLUSTERS]
    names = [cluster_name(run, code) for code in range(len(confusion))]
    say(run.result.stopped, "")
    rows = ([names[known], *(f"{n:,}" for n in row)] for known, row in enumerate(confusion))
    say_table([tr("known \\ voted"), *names], rows)
