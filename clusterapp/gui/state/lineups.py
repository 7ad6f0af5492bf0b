"""Lists of settings: those that a comparison starts with, and those that a project keeps."""

from contextlib import suppress
from typing import Any

from clusterapp import algorithms
from clusterapp.errors import InputError, ParameterError
from clusterapp.gui.state.session import Session
from clusterapp.project.runs import Settings
from clusterapp.project.storage.runs import settings_of
from clusterapp.wording import significant

_FIRST_PANES = 4
_FACTORS = (0.6, 1, 1.4, 2)
_MOST_READ = 16


def tried_settings(session: Session) -> dict[str, Settings]:
    """What the form would show for each algorithm that the user has set or looked at."""
    stated, tried = session.document.choices.stated, {}
    for name in (*stated, *algorithms.CLUSTERING):
        blank = Settings.of(name, {})
        settings = session.suggestions.filled(stated.get(name, blank))
        if settings != blank or name in stated:
            tried[name] = settings
    return tried


def other_algorithms(session: Session) -> list[Settings]:
    """The present algorithm and three more, beginning with those that the user has set."""
    known = tried_settings(session)
    names = dict.fromkeys(
        n
        for n in (session.settings.name, *known, *algorithms.CLUSTERING)
        if n in algorithms.CLUSTERING
    )
    return [known.get(name) or Settings.of(name, {}) for name in names][:_FIRST_PANES]


def other_settings(session: Session) -> list[Settings]:
    """The present settings, with the main parameter a little lower and higher."""
    present = session.settings
    name, specs = present.algorithm.main_parameter, present.parameters.specs()
    value = getattr(present.parameters, name)
    if value is None or session.document.is_classifying:
        return other_algorithms(session)
    if specs[name].kind == "integer":
        values: list[float] = [max(value - 1, 1) + more for more in range(_FIRST_PANES)]
    else:
        values = [value if factor == 1 else significant(value * factor, 2) for factor in _FACTORS]
    unplaced = {each: None for each, spec in specs.items() if spec.kind == "centers"}
    found = []
    for each in dict.fromkeys(values):
        with suppress(ParameterError):
            found.append(present if each == value else present.changed(**unplaced, **{name: each}))
    return found


def read_settings(entries: Any) -> list[Settings]:
    """The valid ones among the entries of a file, which may hold anything."""
    found = []
    for entry in entries[:_MOST_READ] if isinstance(entries, list) else ():
        match entry:
            case {"algorithm": str(), "parameters": dict()}:
                with suppress(InputError):
                    found.append(settings_of(entry))
    return found
