"""The prepared lessons: points, an algorithm with its parameters, and what to notice."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import as_file, files
from typing import Any

import numpy as np

from clusterapp.messages import catalogue
from clusterapp.project.lessons.generators import generate
from clusterapp.project.project import Project
from clusterapp.project.runs import Settings
from clusterapp.tables.choosing import choose_preparation
from clusterapp.tables.edits import AddColumn, SetTexts
from clusterapp.tables.reading.opening import read_table
from clusterapp.tables.table import Table

_FOLDER = files("clusterapp.resources") / "examples"
_TEXTS = ("group", "title", "note")


@dataclass(frozen=True, kw_only=True)
class Example:
    """An entry of a TOML file. Its table comes from `points`, `generate` or `file`."""

    title: str
    note: str
    algorithm: str
    group: str = ""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    points: list[list[float]] | None = None
    classes: list[str] | None = None
    """One for each of `points`, in a column named class."""
    generate: Mapping[str, Any] | None = None
    file: str | None = None
    preparation: Mapping[str, Any] = field(default_factory=dict)
    view: Mapping[str, Any] = field(default_factory=dict)

    def project(self) -> Project:
        table = self._table()
        preparation = choose_preparation(table, **self.preparation)
        settings = Settings.of(self.algorithm, self.parameters)
        return Project(table, preparation, settings, note=self.note, view=self.view)

    def _table(self) -> Table:
        if self.generate is not None:
            return generate(**self.generate)
        if self.file is not None:
            with as_file(_FOLDER / self.file) as path:
                table = read_table(path)
            # Where the program is installed is no part of the user's work.
            return replace(table, source=replace(table.source, path=None))
        table = Table.from_numbers(dict(zip("xy", np.array(self.points, float).T, strict=False)))
        if self.classes is not None:
            table, _ = AddColumn("class").apply(table)
            table, _ = SetTexts(range(table.n_rows), {"class": self.classes}).apply(table)
        return table


@cache
def examples() -> tuple[Example, ...]:
    found = []
    for file in sorted(_FOLDER.iterdir(), key=lambda file: file.name):
        if file.name.endswith(".toml"):
            listed = tomllib.loads(file.read_text("utf-8"))
            for entry in listed["example"]:
                points = listed["points"][entry["points"]] if "points" in entry else None
                texts = {key: catalogue().gettext(entry[key]) for key in _TEXTS if entry.get(key)}
                found.append(Example(**entry | texts | {"points": points}))
    return tuple(sorted(found, key=lambda example: not example.group))
