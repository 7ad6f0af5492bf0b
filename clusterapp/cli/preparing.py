"""From a command's flags to the preparation that they describe."""

import csv
import re
from argparse import Namespace
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from clusterapp.engine.parameters import DISTANCE
from clusterapp.errors import InputError
from clusterapp.messages import tr
from clusterapp.project.runs import Settings
from clusterapp.tables.choosing import choose_preparation, for_typed_distance
from clusterapp.tables.preparation import Preparation
from clusterapp.tables.roles import Role
from clusterapp.tables.table import Table

_BRACKETED = re.compile(r'(?:^|(?<=,)) *(?:("(?:[^"]|"")*")|\[([^\]]*,[^\]]*)\])(?= *(?:,|$))')


def names_in(text: str | None, known: Collection[str] = ()) -> list[str]:
    """Names between commas. One that holds a comma is in [brackets], or in double quotes."""
    if text and text in known:
        return [text]
    text = _BRACKETED.sub(
        lambda found: found[1] or '"' + found[2].replace('"', '""') + '"', text or ""
    )
    try:
        names = next(csv.reader([text], skipinitialspace=True), [])
    except csv.Error:
        raise InputError(tr("{text!r} is not a list of names between commas.", text=text)) from None
    return [name.strip() for name in names if name.strip()]


def typed_distance(settings: Settings, also_given: Iterable[str] = ()) -> str:
    """The flag of a distance that the user gave, if there is one. `also_given` are being swept."""
    parameters = settings.parameters
    given = {name for name, value in parameters.as_dict().items() if value is not None}
    given.update(also_given, *(change.values for change in parameters.recorded_changes))
    typed = (n for n, spec in parameters.specs().items() if spec.unit == DISTANCE and n in given)
    return next(typed, "").replace("_", "-")


def chosen_preparation(
    options: Namespace, table: Table, saved: Preparation | None, typed: str
) -> Preparation:
    """The flags, over the project's choices, over the defaults."""
    choices: dict[str, Any] = {}
    if saved is not None:
        choices = saved.options if options.columns is not None else saved.settled
        choices |= {"scale": "auto"} if options.columns is not None else {}
    choices["target"] = getattr(options, "target", None)
    for name in ("scale", "missing", "wild", "distance"):
        if value := getattr(options, name):
            choices[name] = value
    if options.columns is not None:
        choices["columns"] = names_in(options.columns, table.names)
    if options.log is not None:
        choices["log"] = [] if options.log == "none" else names_in(options.log, table.names)
    if options.missing_codes is not None:
        choices["missing_codes"] = _missing_codes(options.missing_codes, table)
    roles = _by_column(options.role, table, "--role")
    if (compared := getattr(options, "compare", None)) and choices.get("columns") is None:
        roles.setdefault(compared, Role.CLASS.value)
    orders = {
        n: names_in(text) for n, text in _by_column(options.order_of, table, "--order-of").items()
    }
    weights = _by_column(options.weight, table, "--weight")
    for key, given in (("roles", roles), ("orders", orders), ("weights", weights)):
        choices[key] = {**choices.get(key, {}), **given}
    if saved is not None and options.columns is None:
        choices["columns"] = _after_roles(saved.columns, roles)
    chosen = choose_preparation(table, **choices)
    if typed:
        chosen = for_typed_distance(table, chosen, typed)
    chosen.check_named(choices["log"] if options.log is not None else (), weights)
    return chosen


def _after_roles(columns: tuple[str, ...], roles: dict[str, str]) -> tuple[str, ...]:
    for name, role in roles.items():
        columns = Role.named(role).ticking(columns, name)
    return columns


def _by_column(given: list[str] | None, table: Table, flag: str) -> dict[str, str]:
    return dict(_split(text, table, flag) for text in given or ())


def _split(text: str, table: Table, flag: str) -> tuple[str, str]:
    """COLUMN=VALUE, either of which may hold an equals sign."""
    if "=" not in text:
        raise InputError(tr("{flag} takes COLUMN=VALUE, not {text!r}.", flag=flag, text=text))
    fitting = [name for name in table.names if text.startswith(f"{name}=")]
    name = max(fitting, key=len) if fitting else table.column(text.partition("=")[0].strip()).name
    return name, (text[len(name) + 1 :] if fitting else text.partition("=")[2]).strip()


def _missing_codes(text: str, table: Table) -> Any:
    if text in ("auto", "none"):
        return None if text == "auto" else ()
    entries = names_in(text)
    shared = [entry for entry in entries if "=" not in entry]
    own = defaultdict(list, {name: [*shared] for name in table.names})
    for name, code in (_split(e, table, "--missing-codes") for e in entries if "=" in e):
        own[name].append(code)
    return own
