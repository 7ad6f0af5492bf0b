"""How a table is to be prepared: the user's choices, with every open question decided."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from clusterapp.distance import Distance
from clusterapp.errors import InputError
from clusterapp.messages import NO_MESSAGE, Message, Reason, template, tr
from clusterapp.tables.roles import PLACES, Code, Role, RoleReason
from clusterapp.tables.scaling import SCALES
from clusterapp.tables.table import Column, Table

MISSING_RULES = ("fill", "drop", "median")
WILD_RULES = ("cap", "keep")
WEIGHTS = (0.001, 1000.0)


class ScaleReason(Reason):
    """Why `auto` chose a scale. Each follows the word "because"."""

    DRAWN = template("drawn points keep their own units")
    COORDINATES = template("the columns are coordinates")
    PLACES = template("places are measured in km")
    DIRECTIONS = template("cosine distance compares the rows' directions")
    ONE_VARIES = template("fewer than two columns vary")
    ONE_SCALE = template("the columns are on one scale")
    DIFFERENT = template("the columns are different quantities")
    TYPED_DISTANCE = template("a distance was given in the file's units")
    UNEQUAL = template("{wide} varies {times} times as widely as {narrow}")


def _by_column() -> Any:
    return field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class Preparation:
    columns: tuple[str, ...]
    scale: str = "none"
    scale_reason: Message = field(default=NO_MESSAGE, compare=False)
    """Why `auto` chose the scale; empty if the user did."""
    missing: str = "drop"
    log: tuple[str, ...] = ()
    target: str | None = None
    """The class column, which is never a feature."""
    wild: str = "keep"
    distance: Distance = Distance.EUCLIDEAN
    roles: Mapping[str, Role] = _by_column()
    orders: Mapping[str, tuple[str, ...]] = _by_column()
    """Like `roles`, only where the user's differ from the table's own."""
    missing_codes: Mapping[str, tuple[Code, ...]] = _by_column()
    weights: Mapping[str, float] = _by_column()
    automatic: frozenset[str] = field(default=frozenset(), compare=False)
    """Those of `columns`, `log`, `wild` and `missing_codes` that the user left open."""

    def __post_init__(self) -> None:
        if self.scale not in SCALES:
            raise InputError(
                tr(
                    "Unknown scale {scale!r}. Use auto, {scales}.",
                    scale=self.scale,
                    scales=", ".join(SCALES),
                )
            )
        if self.missing not in MISSING_RULES:
            raise InputError(
                tr("Missing values take fill, drop or median, not {rule!r}.", rule=self.missing)
            )
        if self.wild not in WILD_RULES:
            raise InputError(
                tr("Wild values take auto, cap or keep, not {rule!r}.", rule=self.wild)
            )
        for name, weight in self.weights.items():
            if not WEIGHTS[0] <= weight <= WEIGHTS[1]:
                raise InputError(
                    tr(
                        "The weight of {name!r} must be from {least} to {most}. To leave a column"
                        " out, untick it.",
                        name=name,
                        least=WEIGHTS[0],
                        most=WEIGHTS[1],
                    )
                )

    def role(self, column: Column) -> Role:
        return self.roles.get(column.name, column.role)

    def role_reason(self, column: Column) -> Message:
        if column.name in self.roles:
            return RoleReason.CHOSEN()
        return column.role_reason or (RoleReason.CHOSEN() if column.added else RoleReason.NUMBERS())

    def order(self, column: Column) -> tuple[str, ...]:
        return self.orders.get(column.name, column.order)

    def codes(self, name: str) -> tuple[Code, ...]:
        return self.missing_codes.get(name, ())

    def places(self, table: Table) -> list[tuple[str, str]]:
        """Each latitude that is used, with its longitude."""
        halves = (
            [name for name in self.columns if self.role(table.column(name)) is role]
            for role in PLACES
        )
        return list(zip(*halves, strict=False))

    @property
    def axes(self) -> tuple[object, ...]:
        """Two preparations that agree in this have centres that can be drawn on one plot."""
        used = {name: role for name, role in self.roles.items() if name in self.columns}
        return self.columns, self.log, used, self.orders, self.distance

    @property
    def metric(self) -> tuple[object, ...]:
        """A distance means the same under two preparations that agree in this."""
        return *self.axes, self.scale, self.weights

    @property
    def settled(self) -> dict[str, Any]:
        """The options with which `choose_preparation` decides nothing anew."""
        return {k: v for k, v in vars(self).items() if k not in ("scale_reason", "automatic")}

    @property
    def options(self) -> dict[str, Any]:
        """The options with which it decides again whatever the user left open."""
        left_open = {name: "auto" if name == "wild" else None for name in self.automatic}
        return self.settled | left_open | ({"scale": "auto"} if self.scale_reason else {})

    def check_named(self, log: Iterable[str], weights: Iterable[str]) -> None:
        """Refuse a logarithm or a weight that would have no effect."""
        for name in (*log, *weights):
            if name not in self.columns:
                raise InputError(
                    tr(
                        "{name!r} has a logarithm or a weight, but is not among the columns used.",
                        name=name,
                    )
                )
        if others := [name for name in log if name not in self.log]:
            raise InputError(tr("{name!r} is no amount, so it has no logarithm.", name=others[0]))

    def as_dict(self) -> dict[str, Any]:
        return vars(self) | {
            "scale_reason": self.scale_reason.as_dict(),
            "distance": self.distance.value,
            "roles": {name: role.value for name, role in self.roles.items()},
            "automatic": sorted(self.automatic),
        }

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "Preparation":
        def each(key: str, read: Any) -> dict[str, Any]:
            return {name: read(value) for name, value in saved[key].items()}

        decoded = {
            "columns": tuple(saved["columns"]),
            "log": tuple(saved["log"]),
            "scale_reason": Message.from_dict(saved["scale_reason"]),
            "distance": Distance(saved["distance"]),
            "roles": each("roles", Role),
            "orders": each("orders", lambda levels: tuple(map(str, levels))),
            "missing_codes": each("missing_codes", as_codes),
            "weights": each("weights", float),
            "automatic": frozenset(saved["automatic"])
            & {"columns", "log", "wild", "missing_codes"},
        }
        return cls(**{**saved, **decoded})


def as_codes(given: Any) -> tuple[Code, ...]:
    """Numbers, or words, from one of them or a list."""

    def code(value: Any) -> Code:
        try:
            return float(value) if abs(float(value)) < float("inf") else str(value)
        except ValueError:
            return str(value).strip()

    return tuple(
        dict.fromkeys(map(code, [given] if isinstance(given, str | int | float) else given))
    )
