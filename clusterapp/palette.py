"""Cluster colours, shared by the canvas, the panels and the report."""

import colorsys
from functools import cache

# The first six are Okabe and Ito's colour-blind-safe set; all show on white and on near-black.
_COLORS = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00",
    "#8a63d2", "#b5b020", "#9c6644", "#d1266b", "#2ec4b6", "#5f7f2a",
)  # fmt: skip
DISTINCT = len(_COLORS)
"""Later colours may resemble each other."""
_GOLDEN_TURN = 0.381966

UNCLUSTERED = "#8b9199"


@cache
def color_of(style: int) -> str:
    """The colour, as #rrggbb, at a place in the endless palette."""
    if style < len(_COLORS):
        return _COLORS[style]
    lightness = (0.42, 0.62, 0.52)[style % 3]
    channels = colorsys.hls_to_rgb(style * _GOLDEN_TURN % 1, lightness, 0.62)
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in channels)
