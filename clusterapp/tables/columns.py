"""What each column of cell texts holds, and whether it starts ticked."""

import re

import numpy as np

from clusterapp.arrays import Floats
from clusterapp.tables.table import Column

_IDENTIFIER = re.compile(
    r"(?:^|[\W_])(?:id|no|nr|num|number|index|idx|key|code|row|zip|код|номер|ид)(?:$|[\W_\d])"
    r"|№|^#$|^unnamed|(?:user|customer|client|row|obj|object|patient|uu)id$",
    re.IGNORECASE,
)
_COUNT = re.compile(r"(?:no|nr|num|number)\.?[ _]of[ _]|^num[ _]", re.IGNORECASE)
_CLASS = re.compile(
    r"(?:(?:true|predicted|pred|known|kmeans)[ _.-]?)?"
    r"(?:labels?|class(?:es)?|clusters?|target|category|group|species|segment|outcome|variety"
    r"|класс|кластер|метка|группа|категория)"
    r"(?:[ _.-]?(?:id|no|label|number|code|\d+))?",
    re.IGNORECASE,
)
_RESULT = re.compile(r"(?:distance|silhouette|anomaly|anomaly_score)(?:_\d+)?", re.IGNORECASE)
_CLUSTER = re.compile(r"cluster(?:_\d+)?", re.IGNORECASE)


def unused_reason(column: Column, names: list[str]) -> str:
    """Why a column starts unticked, or "". `names` are those of the whole table."""
    values = column.values
    if values is None:
        return "text"
    if 2 * column.missing > len(values):
        return "mostly empty"
    if _CLASS.fullmatch(column.name):
        return "a class or an earlier result"
    if _RESULT.fullmatch(column.name) and any(map(_CLUSTER.fullmatch, names)):
        return "an earlier result"
    if len(values) > 1 and column.extent[0] == column.extent[1]:
        return "constant"
    if _is_identifier(column.name, values[~np.isnan(values)] if column.missing else values):
        return "an identifier"
    return ""


def _is_identifier(name: str, values: Floats) -> bool:
    if len(values) < 2 or any((part != np.rint(part)).any() for part in (values[:64], values)):
        return False
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    if _IDENTIFIER.search(words) and not _COUNT.search(words):
        ordered = np.sort(values)
        return bool((ordered[1:] != ordered[:-1]).all())
    if re.fullmatch("[xyz]|x[123]", name, re.IGNORECASE):
        return False  # Points on a grid also count up by one.
    return len(values) > 2 and bool((values[1:] == values[:-1] + 1).all())
