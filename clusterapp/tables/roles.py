"""What a column means."""

from dataclasses import dataclass
from enum import Enum

from clusterapp.errors import InputError
from clusterapp.messages import Reason, template, tr

Code = float | str
"""What stands for a gap: a number or, among words, a cell's text."""


class Role(Enum):
    MEASURE = "measure"
    ORDINAL = "ordinal"
    CATEGORY = "category"
    LATITUDE = "latitude"
    LONGITUDE = "longitude"
    DATE = "date"
    IDENTIFIER = "identifier"
    CLASS = "class"
    CONSTANT = "constant"
    TEXT = "text"

    @classmethod
    def named(cls, name: "str | Role") -> "Role":
        try:
            return cls(name)
        except ValueError:
            roles = ", ".join(role.value for role in cls)
            raise InputError(
                tr("There is no role {name!r}. Use: {roles}.", name=name, roles=roles)
            ) from None

    def ticking(self, columns: tuple[str, ...], name: str) -> tuple[str, ...]:
        """The ticked columns, once one of the table's is given this role."""
        if self in QUANTITIES:
            return columns if name in columns else (*columns, name)
        return columns if self is Role.CATEGORY else tuple(n for n in columns if n != name)

    @property
    def word(self) -> str:
        return _WORDS[self]


PLACES = (Role.LATITUDE, Role.LONGITUDE)
QUANTITIES = (Role.MEASURE, Role.ORDINAL, *PLACES)
_WORDS = {
    Role.MEASURE: tr("measure"),
    Role.ORDINAL: tr("ordinal"),
    Role.CATEGORY: tr("category"),
    Role.LATITUDE: tr("latitude"),
    Role.LONGITUDE: tr("longitude"),
    Role.DATE: tr("date"),
    Role.IDENTIFIER: tr("identifier"),
    Role.CLASS: tr("class"),
    Role.CONSTANT: tr("constant"),
    Role.TEXT: tr("text"),
}


class RoleReason(Reason):
    """Why a column has its role. Each follows the word "because"."""

    CHOSEN = template("you chose so")
    SAVED = template("the project used it so")
    DECLARED = template("the file says so")
    NUMBERS = template("it holds numbers")
    COORDINATE = template("it is named like a coordinate")
    EMPTY = template("it is empty")
    ONE_VALUE = template("it has one value")
    ROUNDING = template("it has one value but for rounding")
    CLASS_NAME = template("it is named like a class")
    OUTCOME = template("it comes last, and is named like an outcome")
    RESULT = template("it is an earlier result")
    DEGREES = template("it holds degrees, and is named like one half of a place")
    DATES = template("it holds dates or times")
    YEARS = template("it holds years")
    DAY_NUMBERS = template("its numbers stand for dates")
    CALENDAR = template("it is a part of a date")
    COUNTS_UP = template("it counts the rows")
    IDENTIFIER_NAME = template("it is named like one")
    CONTACT = template("it holds phone, postal or account numbers")
    UNIQUE = template("no value repeats")
    FLAG = template("it has two values")
    TICK_BOX = template("it is either marked or blank")
    CODES = template("its numbers are codes")
    FEW_WORDS = template("its values repeat")
    FEW_NUMBERS = template("it has few values")
    ANSWERS = template("it shares a short scale with other columns")
    SCALE_WORDS = template("its words form a scale")
    MANY_WORDS = template("it has many different values")


@dataclass(frozen=True)
class Declared:
    """What a file with types says of a column."""

    role: Role | None = None
    levels: tuple[str, ...] = ()
    """The cell texts of an ordinal column of words, lowest first."""
    missing_codes: tuple[Code, ...] = ()
    label: str = ""
    """A longer name, such as the question that was asked."""
