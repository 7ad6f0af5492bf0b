"""How numbers and lists are written in sentences."""

from collections.abc import Sequence


def number(value: float) -> str:
    """About five significant digits, with no exponent for everyday sizes."""
    if 1e4 <= abs(value) < 1e15:
        return f"{value:,.0f}"
    return f"{value + 0.0:.5g}"


def first_few(names: Sequence[str], most: int, more: str = "…") -> str:
    return ", ".join([*names[:most], more] if len(names) > most else names)


def shortened(words: str, longest: int) -> str:
    return words if len(words) <= longest else f"{words[: longest - 1]}…"


def significant(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")
