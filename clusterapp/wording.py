"""How numbers are written in sentences."""


def number(value: float) -> str:
    """About five significant digits, with no exponent for everyday sizes."""
    if 1e4 <= abs(value) < 1e15:
        return f"{value:,.0f}"
    return f"{value + 0.0:.5g}"


def significant(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")
