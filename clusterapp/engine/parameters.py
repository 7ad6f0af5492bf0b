"""Parameter declarations. Forms, flags, validation, saved settings and help derive from them."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache
from numbers import Real
from typing import Any, Literal, Self, cast

import numpy as np

from clusterapp.distance import Distance
from clusterapp.errors import ParameterError
from clusterapp.messages import term, tr

DISTANCE = term("distance")
"""The unit of a length in the clustered space, whose meaning depends on the scaling.

On the globe it is km along the surface.
"""

ROWS = term("rows")
"""The unit of a count of rows, which shrinks with a sample."""

_LARGEST_INTEGER = 2**53
_EXAMPLE_CHANGE = '{"at": 3, "values": {"merge_distance": 2}}'


@dataclass(frozen=True, kw_only=True)
class Spec:
    """Everything known about one parameter."""

    label: str
    help: str
    kind: Literal["integer", "number", "choice", "centers", "changes"]
    default: Any = None
    symbol: str = ""
    unit: str = ""
    """A `term`: code compares it, and a form shows it."""
    minimum: float = -math.inf
    maximum: float = math.inf
    exclusive: tuple[bool, bool] = (False, False)
    """Whether the minimum and the maximum are themselves ruled out."""
    choices: Mapping[str, str] = field(default_factory=dict)
    """Each allowed value, with the words that a form shows for it."""
    or_row: bool = False
    """A choice that may instead be the index of a row."""
    blank: str = ""
    """What None means, such as "all rows". Without it, None asks for a suggestion."""
    advanced: bool = False
    radius: bool = False
    """The radius of a ball, which the canvas lets the user drag."""
    variant: bool = False
    """A choice that changes what the other parameters mean, so they are suggested anew."""
    adjustable: bool = False
    """May be changed part of the way through a run."""

    @property
    def suggested(self) -> bool:
        return self.default is None and not self.blank

    @property
    def numeric(self) -> bool:
        return self.kind in ("integer", "number")

    @property
    def is_count(self) -> bool:
        """As a main parameter it asks for so many clusters. Any other gives fewer as it grows."""
        return self.kind == "integer" and self.unit != ROWS

    def clean(self, name: str, value: Any) -> Any:
        """`value` in its stored form, or a `ParameterError`."""
        if value is None:
            return self.default
        try:
            return self._convert(value)
        except (TypeError, ValueError, KeyError, OverflowError):
            if isinstance(value, str | int | float):
                message = tr(
                    "{name} must be {allowed}, not {value}.",
                    name=name,
                    allowed=self.allowed,
                    value=repr(value),
                )
            else:
                message = tr("{name} must be {allowed}.", name=name, allowed=self.allowed)
            raise ParameterError(name, message) from None

    @property
    def allowed(self) -> str:
        """The valid values, as a noun phrase."""
        choices, whole = ", ".join(self.choices), self.kind == "integer"
        if self.kind == "choice" and self.or_row:
            return tr("one of {choices}, or a row", choices=choices)
        if self.kind == "choice":
            return tr("one of {choices}", choices=choices)
        if self.kind == "centers":
            return tr("a list of points with finite coordinates")
        if self.kind == "changes":
            return tr("a list of changes such as {example}", example=_EXAMPLE_CHANGE)
        match self._bounds():
            case [low, high] if whole:
                return tr("a whole number that is {low} and {high}", low=low, high=high)
            case [low, high]:
                return tr("a number that is {low} and {high}", low=low, high=high)
            case [bound] if whole:
                return tr("a whole number that is {bound}", bound=bound)
            case [bound]:
                return tr("a number that is {bound}", bound=bound)
        return tr("a whole number") if whole else tr("a number")

    def _bounds(self) -> list[str]:
        low, high, bounds = self.minimum, self.maximum, []
        if low > -math.inf:
            bounds.append(
                tr("above {low:g}", low=low)
                if self.exclusive[0]
                else tr("at least {low:g}", low=low)
            )
        if high < math.inf:
            bounds.append(
                tr("below {high:g}", high=high)
                if self.exclusive[1]
                else tr("at most {high:g}", high=high)
            )
        return bounds

    def _convert(self, value: Any) -> Any:
        if self.kind == "changes":
            changes = (c if isinstance(c, Change) else Change(**c) for c in value)
            return tuple(sorted(changes, key=lambda change: change.at))
        if self.kind == "centers":
            centers = np.asarray(value, dtype=np.float64)
            centers = centers[:, None] if centers.ndim == 1 else centers
            _require(centers.ndim == 2 and centers.size > 0 and np.isfinite(centers).all())
            return tuple(map(tuple, centers.tolist()))
        if self.kind == "choice" and (isinstance(value, str) or not self.or_row):
            _require(value in self.choices)
            return value
        _require(isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value))
        _require(value > self.minimum if self.exclusive[0] else value >= self.minimum)
        _require(value < self.maximum if self.exclusive[1] else value <= self.maximum)
        if self.kind == "number":
            return float(value)
        _require(value == int(value) and 0 <= value <= _LARGEST_INTEGER)
        return int(value)


def _require(condition: object) -> None:
    if not condition:
        raise ValueError


def parameter(**spec: Any) -> Any:
    """Declare a field of a `Parameters` class. The keywords are those of `Spec`."""
    declared = Spec(**spec)
    return field(default=declared.default, metadata={"spec": declared})


@dataclass(frozen=True)
class Change:
    """New values for some parameters, in force from position `at` (see `Step.position`)."""

    at: int
    values: Mapping[str, Any]

    def __post_init__(self) -> None:
        _require(self.at == int(self.at) and self.at >= 0)
        object.__setattr__(self, "at", int(self.at))
        object.__setattr__(self, "values", dict(self.values))


@dataclass(frozen=True, kw_only=True)
class Parameters:
    """Base of each algorithm's parameters. An instance is always valid, though maybe incomplete."""

    def __post_init__(self) -> None:
        for name, spec in self.specs().items():
            object.__setattr__(self, name, spec.clean(name, getattr(self, name)))
        self.check()
        for change in self.recorded_changes:
            for name in change.values:
                if name not in self.specs() or not self.specs()[name].adjustable:
                    raise ParameterError(
                        "changes", tr("{name} cannot change during a run.", name=name)
                    )
            self.at(change.at)

    def check(self) -> None:
        """Raise `ParameterError` for a bad combination. Values still to be suggested are None."""

    @classmethod
    def specs(cls) -> Mapping[str, Spec]:
        return _specs(cast(Hashable, cls))

    @classmethod
    def build(cls, values: Mapping[str, Any]) -> Self:
        for name in values:
            if name not in cls.specs():
                known = ", ".join(cls.specs())
                raise ParameterError(
                    name,
                    tr("There is no parameter {name!r}. Use: {known}.", name=name, known=known),
                )
        built = cls(**values)
        for name, value in values.items():
            if cls.specs()[name].numeric and value not in (None, used := getattr(built, name)):
                raise ParameterError(
                    name,
                    tr(
                        "{name} is {value}, but the centres make it {used}. Leave {name} out.",
                        name=name,
                        value=str(value),
                        used=str(used),
                    ),
                )
        return built

    @property
    def missing(self) -> list[str]:
        """The parameters that still need a suggestion."""
        specs = self.specs().items()
        return [name for name, spec in specs if spec.suggested and getattr(self, name) is None]

    @property
    def recorded_changes(self) -> tuple[Change, ...]:
        return getattr(self, "changes", ())

    def at(self, position: int) -> Self:
        """The values in force at `position` of a run."""
        if not self.recorded_changes:
            return self
        values: dict[str, Any] = {"changes": ()}
        for change in self.recorded_changes:
            if change.at <= position:
                values |= change.values
        return replace(self, **values)

    def in_chords(self, distance: Distance) -> Self:
        """With every length as kernels measure it."""
        if distance.sphere is None:
            return self

        def chords(values: Mapping[str, Any]) -> dict[str, Any]:
            lengths = (n for n in values if self.specs()[n].unit == DISTANCE and values[n])
            return {**values, **{name: distance.chord(values[name]) for name in lengths}}

        values = chords(vars(self))
        if self.recorded_changes:
            values["changes"] = [Change(c.at, chords(c.values)) for c in self.recorded_changes]
        return replace(self, **values)

    def as_dict(self) -> dict[str, Any]:
        """Values fit for JSON, which `build` takes back."""
        values = {name: getattr(self, name) for name in self.specs()}
        if "changes" in values:
            values["changes"] = [{"at": c.at, "values": c.values} for c in self.recorded_changes]
        return values


@cache
def _specs(declared: Any) -> Mapping[str, Spec]:
    return {each.name: each.metadata["spec"] for each in fields(declared)}
