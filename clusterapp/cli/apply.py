"""`clusterapp apply`."""

from argparse import Namespace

from clusterapp.cli.inputs import read_options, saved_run
from clusterapp.cli.terminal import note, say, say_json, say_table
from clusterapp.project.apply import apply_to_file
from clusterapp.project.export import protect
from clusterapp.project.storage import open_project
from clusterapp.project.summary import cluster_names
from clusterapp.wording import count


def main(options: Namespace) -> None:
    protect(options.output, options.project, force=options.force)
    project = open_project(options.project)
    run = saved_run(project, options.run)
    applied = apply_to_file(
        run,
        options.file,
        options.output,
        read_options(options),
        fence=project.anomaly_fence if options.fence is None else options.fence,
        verbatim=options.verbatim,
        force=options.force,
    )
    note(*applied.notes, f"Wrote {count(applied.rows, 'row')} to {options.output}.")
    names, sizes = cluster_names(run), applied.sizes.tolist()
    if options.json:
        say_json(
            {
                "rows": applied.rows,
                "names": names,
                "sizes": sizes,
                "rows_incomplete": applied.incomplete,
                "rows_fitting_no_cluster": applied.misfits,
            }
        )
        return
    say(applied.summary, "")
    say_table(["", "rows"], ([name, f"{size:,}"] for name, size in zip(names, sizes, strict=True)))
