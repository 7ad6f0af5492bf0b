"""The algorithms' reference, from their declarations: the in-app help and docs/algorithms.md.

`python -m clusterapp.project.lessons.reference > docs/algorithms.md` writes the page.
"""

import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from clusterapp import algorithms
from clusterapp.analysis.anomalies import FENCE
from clusterapp.engine.parameters import DISTANCE, Spec
from clusterapp.messages import tr

_FOR_ALL = (
    tr("Distances are Euclidean unless another is chosen, and are measured after scaling."),
    tr(
        "Manhattan distance adds the gaps in the columns, so a ball is a diamond. A mean is not"
        " the middle of its rows by that distance, so the rules that take means refuse it."
    ),
    tr(
        "Between places, distances and radii are in km along the globe. Where a rule takes a mean"
        " of places, the centre is the place above that mean."
    ),
    tr("A tie goes to the lowest row or centre number. A ball includes its boundary."),
    tr(
        "The same data, parameters and seed give the same result on any number of threads, stepped"
        " or run at once, in the window, on the command line and in Python."
    ),
    tr(
        "A parameter marked as suggested may be left out. A quick search on a sample then chooses"
        " it."
    ),
    tr(
        "Clusters keep the order of their centres, and one that ends with no rows is removed."
        " Those that come from densities or from a tree are numbered by their first rows."
    ),
    tr(
        "Where there are centres, J is the sum of squared Euclidean distances to the cluster"
        " means, and a row's distance is to its centre."
    ),
    tr(
        "New rows go to the nearest centre. Under FOREL and Pulsar they go to the first final ball"
        " that holds them, or to no cluster. Under the threshold rule a later centre may be nearer"
        " than the one that a row joined during the run. Under DBSCAN they join the nearest core"
        " within ε, or no cluster."
    ),
    tr(
        "Under HDBSCAN a new row joins the clustered row that is nearest by mutual reachability, if"
        " that cluster exists at such a radius. Under hierarchical clustering and mode seeking it"
        " joins the nearest row, and under a mixture its most probable Gaussian."
    ),
    tr(
        "Hierarchical clustering is exact up to 10,000 distinct rows. Ward's and single linkage are"
        " also exact up to a million values, and at any size in up to 3 coordinates. A larger table"
        " is first gathered into 4,000 small groups, and the result says so."
    ),
    tr(
        "Mode seeking finds its hills among at most 10,000 rows, or 1,500 to 4,000 in more than 3"
        " coordinates. Each other row follows the nearest of them."
    ),
    tr(
        "A mixture adds a millionth of each coordinate's variance to every Gaussian's, so that"
        " equal rows cannot collapse one."
    ),
    tr("Every result says why it stopped. Reaching a limit is never shown as convergence."),
)
_ANOMALY_RULE = (
    tr(
        "The typical size is the median, over clustered rows, of the size of the row's cluster. A"
        " cluster is large if it has at least 3 rows and 2% of the typical size."
    ),
    tr(
        "A large cluster's reach is Q3 + f·(Q3 − Q1) of its rows' distances to its mean. One with"
        " under a quarter of the typical size and over 5 times the median reach is only scattered"
        " outliers, and stops counting as large."
    ),
    tr(
        "A row's score is the least, over large clusters, of its distance to the mean divided by"
        " the reach. A score above 1 marks an anomaly."
    ),
    tr("The columns that add most to that distance say where the row is unusual."),
)
_FENCE = Spec(
    label=tr("Fence"),
    symbol="f",
    help=tr("How far beyond a cluster's usual distances a row must lie. Lower marks more rows."),
    kind="number",
    minimum=0,
    default=FENCE,
)


@dataclass(frozen=True)
class Topic:
    title: str
    markdown: str


def topics() -> dict[str, Topic]:
    """By the algorithm's name; then "anomalies" and "general"."""
    found = {}
    for each in algorithms.catalogue():
        name = each.name
        words = "classify FILE --target COLUMN" if each.supervised else f"run {name} FILE"
        command = f"clusterapp {words}"
        names = tr(
            "In Russian: {title}. Command: `{command}`.", title=each.russian_title, command=command
        )
        takes = tr("It takes: {distances}.", distances=", ".join(d.words for d in each.distances))
        found[name] = _topic(
            each.title,
            f"{_plain(each.summary)}\n\n{names}\n\n{takes}",
            each.rule,
            each.advice,
            each.parameters.specs(),
            each.source,
        )
    found["anomalies"] = _topic(
        tr("Anomalies"),
        tr("Marks the rows that lie far from every large cluster of any result.")
        + "\n\n"
        + tr("In Russian: {title}.", title="Поиск аномалий"),
        _ANOMALY_RULE,
        tr(
            "Use it to find errors and rare cases. Far rows are found even when they have formed a"
            " tiny cluster of their own. It suits roundish clusters; with no large one, nothing is"
            " scored."
        ),
        {"fence": _FENCE},
        tr("The reach is the outer fence of a box plot, applied to distances."),
    )
    listed = "\n".join(f"- {_plain(line)}" for line in _FOR_ALL)
    title = tr("Rules for all")
    found["general"] = Topic(title, f"## {title}\n\n{listed}\n")
    return found


def manual_page() -> str:
    pages = topics().values()
    links = " · ".join(f"[{page.title}](#{_anchor(page.title)})" for page in pages)
    return "\n".join(  # untranslated
        [
            "<!-- Written by: python -m clusterapp.project.lessons.reference -->\n",
            "# Algorithms\n",
            "The window shows the same text under Help (F1). A parameter such as `split_sd` has"
            " that name in\nPython, and is `--split-sd` on the command line.\n",
            links + "\n",
            *(page.markdown for page in pages),
        ]
    )


def _topic(
    title: str, lead: str, rule: Sequence[str], advice: str, specs: Mapping[str, Spec], source: str
) -> Topic:
    header = " | ".join([tr("Parameter"), tr("Meaning"), tr("Default")])
    table = [f"| {header} |", "| --- | --- | --- |"]
    table += [_parameter(name, spec) for name, spec in specs.items()]
    parts = [
        f"## {title}",
        lead,
        "### " + tr("Rule"),
        "\n".join(f"{place}. {_plain(line)}" for place, line in enumerate(rule, 1)),
        "### " + tr("When to use it"),
        _plain(advice),
        "### " + tr("Parameters"),
        "\n".join(table),
        "### " + tr("Source"),
        _plain(source).rstrip(".") + ".",
    ]
    return Topic(title, "\n\n".join(parts) + "\n")


def _parameter(name: str, spec: Spec) -> str:
    if spec.kind == "choice":
        options = [f"`{value}` ({_plain(words)})" for value, words in spec.choices.items()]
        listed = ", ".join(options)
        if spec.or_row:
            allowed = tr("One of {choices}, or a row.", choices=listed)
        else:
            allowed = tr("One of {choices}.", choices=listed)
    else:
        values = _plain(spec.allowed[0].upper() + spec.allowed[1:])
        scaled = spec.unit == DISTANCE
        allowed = tr("{values}, in the scaled space.", values=values) if scaled else f"{values}."
    if spec.default in (None, ()):
        default = tr("suggested") if spec.suggested else _plain(spec.blank or tr("none"))
    else:
        default = f"{spec.default:g}" if spec.numeric else f"`{spec.default}`"
    label = _plain(f"{spec.label} {spec.symbol}".strip())
    return f"| {label} (`{name}`) | {_plain(spec.help)} {allowed} | {default} |"


def _plain(text: str) -> str:
    return re.sub(r"[\\`*_|<\[]", r"\\\g<0>", text)


def _anchor(title: str) -> str:
    return re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")


if __name__ == "__main__":
    sys.stdout.buffer.write(manual_page().encode())
