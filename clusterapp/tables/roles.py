"""What a column means."""

from dataclasses import dataclass
from enum import Enum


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


@dataclass(frozen=True)
class Declared:
    """What a file with types says of a column."""

    role: Role | None = None
    levels: tuple[str, ...] = ()
    """The cell texts of an ordinal column of words, lowest first."""
    missing_codes: tuple[float | str, ...] = ()
    """Numbers, or in a text column cell texts, that stand for a gap."""
    label: str = ""
    """A longer name, such as the question that was asked."""
