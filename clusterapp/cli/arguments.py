"""The commands and their flags. An algorithm's own flags come from its declaration."""

import json
from argparse import SUPPRESS, Action, ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from clusterapp import algorithms
from clusterapp.distance import CHOICES
from clusterapp.errors import InputError
from clusterapp.messages import tr
from clusterapp.version import VERSION

if TYPE_CHECKING:
    from clusterapp.engine.parameters import Spec

_RUNNABLE = (algorithms.AUTO, *algorithms.CLUSTERING)
_PARAMETER = "parameter_"
_PLACEHOLDERS = {"integer": "N", "number": "X", "centers": "X,Y;X,Y", "changes": "JSON"}
_TABLE_OR_PROJECT = tr("a table or a project")


class _Formatter(RawDescriptionHelpFormatter):
    def _get_help_string(self, action: Action) -> str:
        # argparse fills help in with the % operator, and any translation may have a percent sign.
        return (action.help or "").replace("%", "%%")


class _Parser(ArgumentParser):
    def __init__(self, prog: str, description: str, epilog: str = "") -> None:
        super().__init__(prog, None, description, epilog, [], _Formatter, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        mistake = message[0].upper() + message[1:]  # The words are argparse's own.
        raise InputError(tr("{mistake}. See {command} --help.", mistake=mistake, command=self.prog))


def parse(words: list[str]) -> Namespace:
    """The options, with `command`, and the algorithm's given values as `parameters`."""
    name = words[0] if words and words[0] in COMMANDS else None
    if name is None:
        if len(words) > 1 and not words[0].startswith("-") and not Path(words[0]).suffix:
            raise InputError(
                tr(
                    "There is no command {name!r}. Use: {commands}.",
                    name=words[0],
                    commands=", ".join(COMMANDS),
                )
            )
        return _window_parser().parse_args(words, Namespace(command=None))
    parser = _Parser(f"clusterapp {name}", COMMANDS[name].description)
    COMMANDS[name].declare(parser, words[1:])
    parser.add_argument("--json", action="store_true", help=tr("print JSON in place of text"))
    if "--missing-codes" in words[:-1]:  # argparse would take -1,-9 for a flag.
        at = words.index("--missing-codes")
        words = [*words[:at], "=".join(words[at : at + 2]), *words[at + 2 :]]
    options = parser.parse_args(words[1:], Namespace(command=name))
    options.parameters = {
        key.removeprefix(_PARAMETER): value
        for key, value in vars(options).items()
        if key.startswith(_PARAMETER)
    }
    return options


def _window_parser() -> _Parser:
    commands = [f"  {name:10}{command.summary}" for name, command in COMMANDS.items()]
    epilog = [
        "\n".join([tr("commands:"), *commands]),
        "\n  ".join([tr("algorithms:"), ", ".join(_RUNNABLE)]),
        tr("For more, try: clusterapp run kmeans --help"),
    ]
    description = tr("Cluster analysis. Without a command, the window opens.")
    parser = _Parser("clusterapp", description, "\n\n".join(epilog))
    parser.usage = "clusterapp [FILE]\n       clusterapp COMMAND ..."
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help=_TABLE_OR_PROJECT)
    parser.add_argument("--version", action="version", version=f"clusterapp {VERSION}")
    return parser


def _algorithm(parser: _Parser, words: list[str], names: tuple[str, ...]) -> None:
    parser.add_argument(
        "algorithm",
        choices=names,
        metavar="ALGORITHM",
        help=tr(
            "{algorithms}; name one before --help to see its parameters",
            algorithms=", ".join(names),
        ),
    )
    if words and words[0] in algorithms.CLASSIFYING:
        raise InputError(
            tr("{name} learns from a class column: use clusterapp classify.", name=words[0])
        )
    if name := next((word for word in words if word in names), None):
        parser.prog += f" {name}"
        parser.usage = tr("{command} FILE [options]", command=parser.prog).replace("%", "%%")
        if name == algorithms.AUTO:
            parser.description = tr("Choose the algorithm and its parameters, and cluster a table.")
        else:
            _parameters(parser, name)


def _parameters(parser: _Parser, name: str) -> None:
    algorithm = algorithms.find(name)
    group = parser.add_argument_group(algorithm.title, algorithm.summary)
    for key, spec in algorithm.parameters.specs().items():
        group.add_argument(
            "--" + key.replace("_", "-"),
            dest=_PARAMETER + key,
            type=_reader(spec),
            default=SUPPRESS,
            metavar=_PLACEHOLDERS.get(spec.kind, "NAME"),
            help=f"{spec.help} {_how_to_give(spec)}",
        )


def _how_to_give(spec: "Spec") -> str:
    unset = {None: tr("suggested"), (): tr("none")}
    default = spec.blank or unset.get(spec.default, str(spec.default))
    if spec.or_row:
        return tr(
            "Give {allowed} (from 1); default: {default}.", allowed=spec.allowed, default=default
        )
    return tr("Give {allowed}; default: {default}.", allowed=spec.allowed, default=default)


def _reader(spec: "Spec") -> Callable[[str], Any]:
    """Text that cannot be read goes on as it is, for the declaration to refuse in its words."""

    def read(text: str) -> Any:
        with suppress(ValueError):
            if spec.kind == "centers":
                return [[float(x) for x in part.split(",")] for part in text.split(";")]
            if spec.kind == "changes":
                return json.loads(text)
            if spec.or_row:
                return int(text) - 1 if int(text) > 0 else text
            if spec.numeric:
                return int(text) if text.lstrip("-").isdecimal() else float(text)
        return text

    return read


def _reading(parser: _Parser, what: str = _TABLE_OR_PROJECT) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=what)
    add = parser.add_argument_group(tr("reading the file (detected unless given)")).add_argument
    add("--sheet", metavar="NAME", help=tr("the sheet of a workbook"))
    add("--separator", metavar="CHARACTER", help=tr("or: comma, semicolon, tab, space"))
    add("--decimal", metavar="MARK", help=tr("a point or a comma"))
    add("--encoding", metavar="NAME", help=tr("such as utf-8 or cp1251"))
    add(
        "--header-row",
        type=int,
        metavar="N",
        help=tr("the row of names, from 1; 0 if there is none"),
    )
    add("--as-number", metavar="A,B", help=tr("read these columns as numbers"))
    add("--as-text", metavar="A,B", help=tr("read these columns as text"))
    add("--keep-lines", action="store_true", help=tr("make rows of the lines that are set aside"))
    add("--keep-excluded", action="store_true", help=tr("include the rows that are excluded"))
    add("--run", type=int, metavar="N", help=tr("use saved run N of a project, from 1"))


def _preparing(parser: _Parser) -> None:
    add = parser.add_argument_group(tr("preparing the table")).add_argument
    add("--columns", metavar="A,B", help=tr("default: the columns that info marks as used"))
    add(
        "--role",
        action="append",
        metavar="A=ROLE",
        help=tr(
            "measure, ordinal, category, latitude, longitude, date, identifier, class, constant or"
            " text; may be repeated"
        ),
    )
    add("--order-of", action="append", metavar="A=X,Y", help=tr("a column's words, lowest first"))
    add("--weight", action="append", metavar="A=W", help=tr("make a column count W times as far"))
    scales = ("auto", "none", "zscore", "minmax", "robust")
    add("--scale", choices=scales, help=tr("default: auto, z-scores for different quantities"))
    add("--log", metavar="A,B", help=tr("take their logarithm, or none; default: the skewed ones"))
    add(
        "--wild",
        choices=("auto", "cap", "keep"),
        help=tr("a few values far beyond the rest; default: capped, unless --scale is given"),
    )
    add(
        "--missing",
        choices=("fill", "drop", "median"),
        help=tr("default: fill from similar rows, where at most a third of a row is missing"),
    )
    add(
        "--missing-codes",
        metavar="X,Y",
        help=tr("values that mean missing, as 9999 or A=9999, or none; default: detected"),
    )
    add(
        "--distance", choices=CHOICES, help=tr("default: euclidean, and for places along the globe")
    )


def _writing(parser: _Parser, required: bool = False) -> Callable[..., Any]:
    add = parser.add_argument_group(tr("writing files")).add_argument
    formats = tr("the table with its result: csv, tsv, xlsx or parquet")
    add("-o", "--output", type=Path, metavar="OUT", required=required, help=formats)
    add("--verbatim", action="store_true", help=tr("put no apostrophe before text like a formula"))
    add("--force", action="store_true", help=tr("allow an output to overwrite the input"))
    return add


def _results(parser: _Parser) -> Callable[..., Any]:
    add = _writing(parser)
    add("--save", type=Path, metavar="PROJECT", help=tr("a .clusterapp project"))
    add(
        "--model",
        type=Path,
        metavar="MODEL",
        help=tr("a .clusterapp file for apply, with no table"),
    )
    add("--report", type=Path, metavar="HTML", help=tr("a report with figures, tables and methods"))
    add("--steps", type=Path, metavar="FILE", help=tr("a table of the algorithm's steps"))
    add("--centers-out", type=Path, metavar="FILE", help=tr("a table of the centres alone"))
    add = parser.add_argument_group(tr("analysing the result")).add_argument
    add("--profiles", action="store_true", help=tr("what sets each cluster apart"))
    add("--anomalies", action="store_true", help=tr("list far rows, and mark them in OUT"))
    add(
        "--fence", type=float, metavar="F", help=tr("for anomalies; higher flags fewer (default 3)")
    )
    return add


def _run(parser: _Parser, words: list[str]) -> None:
    _algorithm(parser, words, _RUNNABLE)
    parser.add_argument(
        "--clusters", type=int, metavar="K", help=tr("search for parameters that give K clusters")
    )
    _reading(parser)
    _preparing(parser)
    add = _results(parser)
    add("--scores", action="store_true", help=tr("silhouette, Calinski-Harabasz, Davies-Bouldin"))
    add("--verdict", action="store_true", help=tr("whether the density drops between the clusters"))
    add("--stability", action="store_true", help=tr("how well each cluster survives resampling"))
    add("--compare", metavar="COLUMN", help=tr("agreement with a column of known classes"))
    parser.set_defaults(target=None)


def _classify(parser: _Parser, words: list[str]) -> None:
    parser.add_argument(
        "--target", required=True, metavar="COLUMN", help=tr("the classes; empty where unknown")
    )
    _parameters(parser, "knn")
    _reading(parser)
    _preparing(parser)
    _results(parser)
    parser.set_defaults(algorithm="knn", clusters=None)


def _info(parser: _Parser, words: list[str]) -> None:
    _reading(parser)
    _preparing(parser)


def _sweep(parser: _Parser, words: list[str]) -> None:
    _algorithm(parser, words, algorithms.CLUSTERING)
    parser.add_argument(
        "--vary",
        metavar="NAME=VALUES",
        help=tr(
            "such as k=2:12, mu=0.3:0.9:0.1, radius=1,2,5 or a name; default: the main parameter"
        ),
    )
    _reading(parser)
    _preparing(parser)


def _apply(parser: _Parser, words: list[str]) -> None:
    parser.add_argument(
        "project", type=Path, metavar="PROJECT", help=tr("a model, or a project with a run")
    )
    _reading(parser, tr("a table with the columns that the result used"))
    add = _writing(parser, required=True)
    add(
        "--fence", type=float, metavar="F", help=tr("for rows that fit no cluster (default: saved)")
    )


class Command(NamedTuple):
    summary: str
    """For the list of commands."""
    description: str
    """For the top of its own help."""
    declare: Callable[[_Parser, list[str]], None]
    module: str


COMMANDS = {
    "run": Command(tr("cluster a table"), tr("Cluster a table."), _run, "run"),
    "info": Command(tr("show how a file is read"), tr("Show how a file is read."), _info, "info"),
    "sweep": Command(
        tr("run at many values of a parameter, and score each"),
        tr("Run at many values of a parameter, and score each."),
        _sweep,
        "sweep",
    ),
    "classify": Command(
        tr("classify rows by their k nearest neighbours"),
        tr("Classify rows by their k nearest neighbours."),
        _classify,
        "run",
    ),
    "apply": Command(
        tr("assign the rows of a file with a saved result"),
        tr("Assign the rows of a file with a saved result."),
        _apply,
        "apply",
    ),
}
