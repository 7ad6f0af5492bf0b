"""A run as a shell command or as Python, either of which gives the same labels again."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from clusterapp.errors import InputError
from clusterapp.messages import tr
from clusterapp.project.export.shells import SHELLS, Shell
from clusterapp.project.runs import Run, engine_parameters
from clusterapp.project.storage.files import open_project
from clusterapp.project.summary import stated_parameters
from clusterapp.tables.choosing import choose_preparation
from clusterapp.tables.decisions import code_text
from clusterapp.tables.fitting import ordinal_order
from clusterapp.tables.preparation import Preparation
from clusterapp.tables.prepared import Prepared, prepare
from clusterapp.tables.reading.rereading import rereadings
from clusterapp.tables.roles import Role
from clusterapp.tables.table import Table

_UNSAID: dict[str, Any] = {
    **{"missing": "fill", "wild": "keep", "distance": "euclidean", "missing_codes": None},
    **{key: {} for key in ("roles", "orders", "weights")},
}
"""What the options are where a command, which always names its scale, leaves them out."""


class NeedsProject(InputError):
    """No file holds the run's table. Save the project, and ask again with its path."""


@dataclass(frozen=True)
class _Origin:
    """A file that holds the run's table, and how to get the table from it."""

    path: Path
    table: Table
    options: dict[str, Any]
    saved: Preparation | None = None
    """A project's own."""
    run: int | None = None
    """The saved run that kept the table, if the project's own has since been edited."""


def as_command(run: Run, project_path: Path | str | None = None, shell: Shell = SHELLS[0]) -> str:
    """It reads the file, to be sure of it."""
    origin, chosen = _origin(run, project_path), run.prepared.preparation
    supervised = run.settings.algorithm.supervised
    flags: list[tuple[str, Any]] = [("run", None if origin.run is None else origin.run + 1)]
    for name, value in origin.options.items():
        if name == "kinds":
            for kind in ("number", "text"):
                flags.append((f"as_{kind}", _listed(n for n in value if value[n] == kind) or None))
        else:
            flags.append((name, "tab" if value == "\t" else value))
    flags += [("target", chosen.target if supervised else None)]
    flags += _preparation_flags(run.prepared, origin)
    specs = run.settings.parameters.specs()
    for name, value in stated_parameters(run.settings).items():
        if specs[name].kind == "centers" and value:
            flags.append((name, ";".join(",".join(map(repr, center)) for center in value)))
        elif specs[name].kind == "changes":
            flags.append((name, json.dumps(value) if value else None))
        elif value != specs[name].default:
            flags.append((name, value))

    words = ["clusterapp", *(["classify"] if supervised else ["run", run.settings.name])]
    words.append(str(origin.path))
    for name, value in flags:
        if value is not None:
            flag, text = "--" + name.replace("_", "-"), str(value)
            joined = [flag] if value is True else [f"{flag}={text}"]
            words += joined if value is True or text[:1] in ("", "-") else [flag, text]
    words += ["-o", _free_output(origin.path)]
    return shell.join(words)


def as_python(run: Run, project_path: Path | str | None = None) -> str:
    """A script that leaves `labels`, one for each of the table rows `data.rows`."""
    origin, chosen = _origin(run, project_path), run.prepared.preparation
    path = repr(str(origin.path))
    if origin.saved:
        held = "table" if origin.run is None else f"runs[{origin.run}].prepared.table"
        reading = f"clusterapp.open_project({path}).{held}"
    else:
        reading = _call("read_table", [path], origin.options)
    choices = _choices(run.prepared, origin.table)
    parameters = engine_parameters(run.prepared, run.settings)
    values = {
        name: value
        for name, value in parameters.as_dict().items()
        if value != parameters.specs()[name].default and value != []
    }
    if run.settings.algorithm.supervised:
        choices["target"] = chosen.target
        solving = f"knn = {_call('classify', ['data'], values)}\nlabels = knn.result.labels"
    else:
        call = _call("cluster", ["data", repr(run.settings.name)], values)
        solving = f"result = {call}\nlabels = result.labels"
    return (  # untranslated
        f"import clusterapp\n\ntable = {reading}\ndata = {_call('prepare', ['table'], choices)}\n"
        f"{solving}  # one for each of the table rows in data.rows\n"
    )


def _choices(prepared: Prepared, table: Table) -> dict[str, Any]:
    """The options of `prepare` that give the same points from `table`, as it would be read now."""
    chosen, own = prepared.preparation, list(map(prepared.table.column, prepared.space.columns))
    codes = {name: list(each) for name, each in chosen.missing_codes.items()}
    found = {c.name: list(c.missing_codes) for c in table.columns if c.missing_codes}
    everywhere = len(codes) == len(table.columns) and len(set(chosen.missing_codes.values())) == 1
    roles = {
        c.name: chosen.role(c).value for c in own if chosen.role(c) != table.column(c.name).role
    }
    orders = {c.name: chosen.order(c) for c in own if chosen.role(c) is Role.ORDINAL}
    choices = {
        "columns": list(chosen.columns),
        "scale": chosen.scale,
        "log": list(chosen.log),
        "missing": chosen.missing,
        "wild": chosen.wild,
        "distance": chosen.distance.value,
        "roles": roles,
        "orders": {n: list(o) for n, o in orders.items() if o and o != table.column(n).order},
        "weights": {
            name: weight for name, weight in chosen.weights.items() if name in chosen.columns
        },
        "missing_codes": None if codes == found else codes[own[0].name] if everywhere else codes,
    }
    return {name: value for name, value in choices.items() if value != _UNSAID.get(name, ...)}


def _preparation_flags(prepared: Prepared, origin: _Origin) -> list[tuple[str, Any]]:
    choices = _choices(prepared, origin.table)
    if saved := origin.saved:  # A project supplies its own choice for whatever is left out.
        chosen, table = prepared.preparation, prepared.table
        choices |= {key: choices.get(key, _UNSAID[key]) for key in ("missing", "wild", "distance")}
        if saved.missing_codes != chosen.missing_codes or "missing_codes" in choices:
            choices["missing_codes"] = chosen.missing_codes
        for name in chosen.columns:
            column = table.column(name)
            if name in saved.roles:
                choices.setdefault("roles", {})[name] = chosen.role(column).value
            if name in saved.orders and chosen.role(column) is Role.ORDINAL:
                choices.setdefault("orders", {})[name] = ordinal_order(table, chosen, name)
            if name in saved.weights:
                choices.setdefault("weights", {}).setdefault(name, 1.0)
    flags = [(key, choices.get(key)) for key in ("scale", "missing", "wild", "distance")]
    # A column that is called "none" is told from the word by its quotes.
    log = '"none"' if choices["log"] == ["none"] else _listed(choices["log"]) or "none"
    flags = [("columns", _listed(choices["columns"])), *flags, ("log", log)]
    for key, flag, text in (
        ("roles", "role", str),
        ("orders", "order_of", _listed),
        ("weights", "weight", repr),
    ):
        flags += [(flag, f"{name}={text(value)}") for name, value in choices.get(key, {}).items()]
    if isinstance(codes := choices.get("missing_codes"), list):
        flags.append(("missing_codes", _listed(map(code_text, codes))))
    elif codes is not None:
        own = (f"{name}={code_text(code)}" for name, each in codes.items() for code in each)
        flags.append(("missing_codes", _listed(own) or "none"))
    return flags


def _origin(run: Run, project_path: Path | str | None) -> _Origin:
    source = run.prepared.table.source
    if run.carried_over:
        raise InputError(tr("The rows of this run were edited later, so nothing gives it again."))
    for options, table in rereadings(run.prepared.table):
        with suppress(InputError):
            if source.path is not None and _gives(table, run):
                return _Origin(source.path.absolute(), table, options)
    if project_path is not None and Path(project_path).is_file():
        saved = open_project(project_path)
        tables: dict[Table, int | None] = {saved.table: None}
        for index, other in enumerate(saved.runs):
            tables.setdefault(other.prepared.table, index)
        for table, place in tables.items():
            with suppress(InputError):
                if _gives(table, run):
                    own = saved if place is None else saved.runs[place].prepared
                    return _Origin(Path(project_path).absolute(), table, {}, own.preparation, place)
    if source.path is None:
        why = tr("This run's rows were drawn or pasted, so no file holds them.")
    else:
        why = tr(
            "This run's rows are not those in {file}, so no file holds them.", file=source.path.name
        )
    raise NeedsProject(" ".join([why, tr("Save the project first, then copy again.")]))


def _gives(table: Table, run: Run) -> bool:
    """Whether preparing `table` gives exactly the run's rows."""
    ours, chosen = run.prepared, run.prepared.preparation
    options = _choices(ours, table)
    theirs = prepare(table, choose_preparation(table, **options, target=chosen.target))
    same = np.array_equal(ours.rows, theirs.rows) and all(
        np.array_equal(ours.observed(name), theirs.observed(name), equal_nan=True)
        for name in chosen.columns
    )
    if same and run.settings.algorithm.supervised and ours.classes and theirs.classes:
        return ours.classes[1] == theirs.classes[1] and np.array_equal(
            ours.classes[0], theirs.classes[0]
        )
    return same


def _free_output(source: Path) -> str:
    """A name for the result that overwrites nothing beside the input."""
    stem = source.name.split(".")[0]
    names = (f"{stem}-result{f'-{n}' if n > 1 else ''}.csv" for n in range(1, 1 << 30))
    return next(str(path) for path in map(source.with_name, names) if not path.exists())


def _listed(names: Iterable[str]) -> str:
    """Brackets, unlike quotes, pass through every shell."""

    def enclosed(name: str) -> str:
        if name.startswith(('"', "[")) or ("," in name and "]" in name):
            return '"' + name.replace('"', '""') + '"'
        return f"[{name}]" if "," in name else name

    return ",".join(map(enclosed, names))


def _call(function: str, arguments: list[str], keywords: dict[str, Any]) -> str:
    parts = [*arguments, *(f"{name}={value!r}" for name, value in keywords.items())]
    if len(line := ", ".join(parts)) > 65:
        line = "".join(f"\n    {part}," for part in parts) + "\n"
    return f"clusterapp.{function}({line})"
