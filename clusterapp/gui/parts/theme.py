"""Colours and icons that follow the light or the dark theme."""

from functools import cache
from typing import Any, Literal

from PySide6.QtCore import QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QAction, QColor, QPalette, QPen
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

Tone = Literal["good", "bad", "warning"]

_Role = QPalette.ColorRole
# Each pair is for a light and for a dark background.
_SIGNALS = {
    "good": ("#11773d", "#5fd38d"),
    "bad": ("#c0262d", "#ff8080"),
    "warning": ("#8a5a00", "#f0c060"),
}
_PALETTE = {
    (_Role.Window,): ("#f3f4f6", "#292c31"),
    (_Role.Base, _Role.ToolTipBase): ("#ffffff", "#1b1d21"),
    (_Role.AlternateBase,): ("#f6f7f9", "#22252a"),
    (_Role.Button,): ("#f7f8fa", "#373b42"),
    (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText): ("#1c2026", "#e6e8eb"),
    (_Role.PlaceholderText,): ("#626a75", "#9ea5af"),
    (_Role.Highlight, _Role.Accent): ("#1f6fc4", "#3579c7"),
    (_Role.HighlightedText,): ("#ffffff", "#ffffff"),
    (_Role.Link,): ("#1660b0", "#7db8f5"),
    (_Role.Mid,): ("#c9cdd3", "#4a4f57"),
}
_DISABLED = ("#9aa0a8", "#6f757e")


def apply_theme(theme: str) -> None:
    hints = QApplication.styleHints()
    dark = theme == "dark" or (theme == "system" and hints.colorScheme() == Qt.ColorScheme.Dark)
    palette = QPalette(QColor(_PALETTE[_Role.Button,][dark]), QColor(_PALETTE[_Role.Window,][dark]))
    for roles, colors in _PALETTE.items():
        for role in roles:
            palette.setColor(role, QColor(colors[dark]))
    for role in (_Role.WindowText, _Role.Text, _Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(_DISABLED[dark]))
    QApplication.setPalette(palette)
    QApplication.setPalette(_for_check_boxes(palette), "QCheckBox")  # type: ignore[arg-type]


def _for_check_boxes(palette: QPalette) -> QPalette:
    """Qt outlines a box in a darker window colour, which is lost in the dark theme."""
    clear = QPalette(palette)
    if palette.base().color().lightness() < 128:
        clear.setBrush(_Role.Window, palette.placeholderText())
    return clear


class ClearCheckBoxes(QStyledItemDelegate):
    def initStyleOption(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().initStyleOption(option, index)
        option.palette = _for_check_boxes(option.palette)


def signal_color(tone: Tone, background: QColor | None = None) -> QColor:
    background = background or QApplication.palette().color(_Role.Base)
    return QColor(_SIGNALS[tone][background.lightness() < 128])


def with_alpha(color: QColor | str, alpha: float) -> QColor:
    translucent = QColor(color)
    translucent.setAlphaF(alpha)
    return translucent


def pen(color: QColor, width: float, dashed: bool = False) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return QPen(color, width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


@cache
def _icon_font() -> Any:
    """The one font that is used. Left to itself, QtAwesome installs all twelve on Windows."""
    import qtawesome

    folder, fonts = qtawesome.get_fonts_info()
    font = next(name for name in fonts if name.startswith("materialdesignicons6"))
    names = font.replace("webfont", "webfont-charmap").replace(".ttf", ".json")
    return qtawesome.IconicFont(("mdi6", font, names, folder))


def set_icon(target: QAction | QAbstractButton, name: str) -> None:
    """Give `target` the Material Design icon `name`, drawn again when the theme changes."""
    palette = QApplication.palette()
    ink = palette.color(_Role.ButtonText)
    faint = palette.color(QPalette.ColorGroup.Disabled, _Role.ButtonText)
    target.setProperty("icon_name", name)
    target.setIcon(_icon_font().icon(f"mdi6.{name}", color=ink, color_disabled=faint))


def redraw_icons(root: QObject) -> None:
    for target in root.findChildren(QObject):
        if isinstance(target, QAction | QAbstractButton) and (name := target.property("icon_name")):
            set_icon(target, name)
