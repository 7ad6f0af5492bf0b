"""`clusterapp apply`."""

from argparse import Namespace

from clusterapp.cli.inputs import read_options, saved_run
from clusterapp.cli.terminal import note, say, say_json, say_table
from clusterapp.errors import InputError
from clusterapp.messages import tr, trn
from clusterapp.project.apply import apply_to_file
from clusterapp.project.export.tables import protect
from clusterapp.project.predictor import Predictor
from clusterapp.project.project import Project
from clusterapp.project.storage.files import open_saved


def main(options: Namespace) -> None:
    protect(options.output, options.project, force=options.force)
    saved = open_saved(options.project)
    if isinstance(saved, Project):
        saved = Predictor.of(saved_run(saved, options.run), saved.anomaly_fence)
    elif options.run is not None:
        raise InputError(
            tr("--run chooses a run of a project, and {path} is a model.", path=options.project)
        )
    applied = apply_to_file(
        saved,
        options.file,
        options.output,
        read_options(options),
        fence=options.fence,
        verbatim=options.verbatim,
        force=options.force,
    )
    note(
        *applied.notes,
        trn(
            "Wrote {n:,} row to {path}.",
            "Wrote {n:,} rows to {path}.",
            applied.rows,
            path=options.output,
        ),
    )
    names, sizes = list(saved.names), applied.sizes.tolist()
    if options.json:
        say_json(
            {
                "rows": applied.rows,
                "names": names,
                "sizes": sizes,
                "rows_incomplete": applied.incomplete,
                "rows_filled": applied.filled,
                "rows_fitting_no_cluster": applied.misfits,
            }
        )
        return
    say(applied.summary, "")
    say_table(
        ["", tr("rows")], ([name, f"{size:,}"] for name, size in zip(names, sizes, strict=True))
    )
