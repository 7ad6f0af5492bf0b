"""The commands and their flags. An algorithm's own flags come from its declaration."""

import json
from argparse import SUPPRESS, ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from clusterapp import algorithms
from clusterapp.errors import InputError
from clusterapp.version import VERSION

if TYPE_CHECKING:
    from clusterapp.engine.parameters import Spec

_PARAMETER = "parameter_"
_PLACEHOLDERS = {"integer": "N", "number": "X", "centers": "X,Y;X,Y", "changes": "JSON"}


class _Parser(ArgumentParser):
    def __init__(self, prog: str, description: str, epilog: str = "") -> None:
        layout = RawDescriptionHelpFormatter
        super().__init__(prog, None, description, epilog, [], layout, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")


def parse(words: list[str]) -> Namespace:
    """The options, with `command`, and the algorithm's given values as `parameters`."""
    name = words[0] if words and words[0] in COMMANDS else None
    if name is None:
        if len(words) > 1 and not words[0].startswith("-") and not Path(words[0]).suffix:
            raise InputError(f"There is no command {words[0]!r}. Use: {', '.join(COMMANDS)}.")
        return _window_parser().parse_args(words, Namespace(command=None))
    summary = COMMANDS[name].summary
    parser = _Parser(f"clusterapp {name}", f"{summary[0].upper()}{summary[1:]}.")
    COMMANDS[name].declare(parser, words[1:])
    parser.add_argument("--json", action="store_true", help="print JSON in place of text")
    options = parser.parse_args(words[1:], Namespace(command=name))
    options.parameters = {
        key.removeprefix(_PARAMETER): value
        for key, value in vars(options).items()
        if key.startswith(_PARAMETER)
    }
    return options


def _window_parser() -> _Parser:
    listed = "".join(f"\n  {name:10}{command.summary}" for name, command in COMMANDS.items())
    parser = _Parser(
        "clusterapp",
        "Cluster analysis. Without a command, the window opens.",
        f"commands:{listed}\n\nalgorithms:\n  {', '.join(algorithms.CLUSTERING)}\n\n"
        "For more, try: clusterapp run kmeans --help",
    )
    parser.usage = "clusterapp [FILE]\n       clusterapp COMMAND ..."
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a table or a project")
    parser.add_argument("--version", action="version", version=f"clusterapp {VERSION}")
    return parser


def _algorithm(parser: _Parser, words: list[str]) -> None:
    parser.add_argument(
        "algorithm",
        choices=algorithms.CLUSTERING,
        metavar="ALGORITHM",
        help=f"{', '.join(algorithms.CLUSTERING)}; name one before --help to see its parameters",
    )
    if words and words[0] in algorithms.CLASSIFYING:
        raise InputError(f"{words[0]} learns from a class column: use clusterapp classify.")
    if name := next((word for word in words if word in algorithms.CLUSTERING), None):
        parser.prog += f" {name}"
        parser.usage = f"{parser.prog} FILE [options]"
        _parameters(parser, name)


def _parameters(parser: _Parser, name: str) -> None:
    algorithm = algorithms.find(name)
    group = parser.add_argument_group(algorithm.title, algorithm.summary)
    for key, spec in algorithm.parameters.specs().items():
        default = spec.blank or {None: "suggested", (): "none"}.get(spec.default, spec.default)
        text = f"{spec.help} Give {spec.allowed}{' (from 1)' * spec.or_row}; default: {default}."
        group.add_argument(
            "--" + key.replace("_", "-"),
            dest=_PARAMETER + key,
            type=_reader(spec),
            default=SUPPRESS,
            metavar=_PLACEHOLDERS.get(spec.kind, "NAME"),
            help=text.replace("%", "%%"),
        )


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


def _reading(parser: _Parser, what: str = "a table or a project") -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=what)
    add = parser.add_argument_group("reading the file (detected unless given)").add_argument
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--separator", metavar="CHARACTER", help="or: comma, semicolon, tab, space")
    add("--decimal", metavar="MARK", help="a point or a comma")
    add("--encoding", metavar="NAME", help="such as utf-8 or cp1251")
    add("--header-row", type=int, metavar="N", help="the row of names, from 1; 0 if there is none")
    add("--as-number", metavar="A,B", help="read these columns as numbers")
    add("--as-text", metavar="A,B", help="read these columns as text")
    add("--keep-lines", action="store_true", help="make rows of the lines that are set aside")
    add("--keep-excluded", action="store_true", help="include the rows that are excluded")
    add("--run", type=int, metavar="N", help="use saved run N of a project, from 1")


def _preparing(parser: _Parser) -> None:
    add = parser.add_argument_group("preparing the table").add_argument
    add("--columns", metavar="A,B", help="default: the columns that info marks as used")
    scales = ("auto", "none", "zscore", "minmax", "robust")
    add("--scale", choices=scales, help="default: auto, z-scores if the spreads differ much")
    add("--missing", choices=("drop", "median"), help="leave such rows out (default), or fill them")
    add("--log", metavar="A,B", help="take the logarithm of these columns")


def _writing(parser: _Parser, required: bool = False) -> Callable[..., Any]:
    add = parser.add_argument_group("writing files").add_argument
    formats = "the table with its result: csv, tsv, xlsx or parquet"
    add("-o", "--output", type=Path, metavar="OUT", required=required, help=formats)
    add("--verbatim", action="store_true", help="put no apostrophe before text like a formula")
    add("--force", action="store_true", help="allow an output to overwrite the input")
    return add


def _results(parser: _Parser) -> Callable[..., Any]:
    add = _writing(parser)
    add("--save", type=Path, metavar="PROJECT", help="a .clusterapp project")
    add("--model", type=Path, metavar="MODEL", help="a .clusterapp file for apply, with no table")
    add("--report", type=Path, metavar="HTML", help="a report with figures, tables and methods")
    add("--steps", type=Path, metavar="FILE", help="a table of the algorithm's steps")
    add("--centers-out", type=Path, metavar="FILE", help="a table of the centres alone")
    add = parser.add_argument_group("analysing the result").add_argument
    add("--profiles", action="store_true", help="what sets each cluster apart")
    add("--anomalies", action="store_true", help="list far rows, and mark them in OUT")
    add("--fence", type=float, metavar="F", help="for anomalies; higher flags fewer (default 3)")
    return add


def _run(parser: _Parser, words: list[str]) -> None:
    _algorithm(parser, words)
    parser.add_argument(
        "--clusters", type=int, metavar="K", help="search for parameters that give K clusters"
    )
    _reading(parser)
    _preparing(parser)
    add = _results(parser)
    add("--scores", action="store_true", help="silhouette, Calinski-Harabasz, Davies-Bouldin")
    add("--verdict", action="store_true", help="whether the clusters beat those of noise")
    add("--stability", action="store_true", help="how well each cluster survives resampling")
    add("--compare", metavar="COLUMN", help="agreement with a column of known classes")
    parser.set_defaults(target=None)


def _classify(parser: _Parser, words: list[str]) -> None:
    parser.add_argument(
        "--target", required=True, metavar="COLUMN", help="the classes; empty where unknown"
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
    _algorithm(parser, words)
    parser.add_argument(
        "--vary",
        metavar="NAME=VALUES",
        help="such as k=2:12, mu=0.3:0.9:0.1, radius=1,2,5 or a name; default: the main parameter",
    )
    _reading(parser)
    _preparing(parser)


def _apply(parser: _Parser, words: list[str]) -> None:
    parser.add_argument(
        "project", type=Path, metavar="PROJECT", help="a model, or a project with a run"
    )
    _reading(parser, "a table with the columns that the result used")
    add = _writing(parser, required=True)
    add("--fence", type=float, metavar="F", help="for rows that fit no cluster (default: saved)")


class Command(NamedTuple):
    summary: str
    declare: Callable[[_Parser, list[str]], None]
    module: str


COMMANDS = {
    "run": Command("cluster a table", _run, "run"),
    "info": Command("show how a file is read", _info, "info"),
    "sweep": Command("run at many values of a parameter, and score each", _sweep, "sweep"),
    "classify": Command("classify rows by their k nearest neighbours", _classify, "run"),
    "apply": Command("assign the rows of a file with a saved result", _apply, "apply"),
}
