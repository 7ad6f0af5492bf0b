"""Small widgets and layout helpers that the panels share."""

import html
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, SignalInstance
from PySide6.QtGui import QAction, QKeySequence, QPalette, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from clusterapp.gui.parts.theme import Tone, set_icon, signal_color

STRETCH = None
Made = TypeVar("Made", bound=QObject)
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


def with_properties(target: Made, **properties: Any) -> Made:
    """Set Qt properties, and return `target`. PySide's stubs refuse inherited ones as keywords."""
    for name, value in properties.items():
        if not target.setProperty(name, value):
            raise AttributeError(name)
    return target


def tip(text: str) -> str:
    """Any text as a tooltip that wraps and stays text."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


class Text(QLabel):
    """A label that wraps, never takes users' words for markup, and hides while empty."""

    def __init__(
        self,
        text: str = "",
        *,
        muted: bool = False,
        bold: bool = False,
        size: float = 1.0,
        wrap: bool = True,
    ) -> None:
        super().__init__(text)
        self._tone: Tone | None = None
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(wrap)
        if wrap:
            # A long word must not widen the panel.
            policy = self.sizePolicy()
            policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
            self.setSizePolicy(policy)
        if muted:
            self.setForegroundRole(QPalette.ColorRole.PlaceholderText)
        self.set_look(size, bold)

    def set_look(self, size: float, bold: bool = False) -> None:
        font = QApplication.font()
        font.setBold(bold)
        font.setPointSizeF(font.pointSizeF() * size)
        self.setFont(font)

    def say(self, text: str, tone: Tone | None = None) -> None:
        self.setText(text)
        self.setVisible(bool(text))
        if tone != self._tone:
            self._tone = tone
            self._color()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and getattr(self, "_tone", None):
            self._color()

    def _color(self) -> None:
        palette = QPalette()
        if self._tone is not None:
            palette.setColor(self.foregroundRole(), signal_color(self._tone))
            if self.palette().color(self.foregroundRole()) == signal_color(self._tone):
                return
        self.setPalette(palette)


class Line(Text):
    """One line of text, shortened to fit; the whole is in the tooltip."""

    def __init__(self, text: str = "", **look: Any) -> None:
        super().__init__(**look)
        self.setWordWrap(False)
        self.show_text(text)

    def show_text(self, text: str) -> None:
        self.whole = text
        shown = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, self.width())
        self.setText(shown)
        self.setToolTip("" if shown == text else tip(text))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.show_text(self.whole)


class Choice(QComboBox):
    """Options as value to words. Connect to `activated`, which only the user causes."""

    def __init__(self, name: str, options: Mapping[Any, str] | None = None) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setMaxVisibleItems(20)
        self._options: dict[Any, str] = {}
        self.offer(options or {})

    @property
    def value(self) -> Any:
        return list(self._options)[self.currentIndex()] if self.currentIndex() >= 0 else None

    def offer(self, options: Mapping[Any, str], value: Any = ...) -> None:
        if list(options.items()) != list(self._options.items()):
            self._options = dict(options)
            self.clear()
            self.addItems(list(options.values()))
        if value is not ...:
            self.choose(value)

    def choose(self, value: Any) -> None:
        self.setCurrentIndex(list(self._options).index(value) if value in self._options else -1)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 40, 600))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        # Scrolling a panel must not change the choices that pass under the pointer.
        event.ignore()


def column(*parts: Part, margin: int = 0, spacing: int = 5) -> QVBoxLayout:
    """Parts top to bottom. A part may be paired with its stretch; `STRETCH` is empty room."""
    layout = QVBoxLayout()
    _fill(layout, parts, margin, spacing)
    return layout


def row(*parts: Part, margin: int = 0, spacing: int = 6) -> QHBoxLayout:
    layout = QHBoxLayout()
    _fill(layout, parts, margin, spacing)
    return layout


def _fill(layout: QBoxLayout, parts: tuple[Part, ...], margin: int, spacing: int) -> None:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QWidget):
            layout.addWidget(item, stretch)
        else:
            layout.addLayout(item, stretch)


def panel(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def heading(text: str) -> Text:
    return Text(text, bold=True, wrap=False)


def label_for(field: QWidget, text: str) -> Text:
    label = Text(text, wrap=False)
    label.setBuddy(field)
    return label


def action(
    owner: QWidget,
    text: str,
    slot: Callable[..., Any] | None = None,
    *keys: str | QKeySequence.StandardKey,
    icon: str = "",
    checkable: bool = False,
) -> QAction:
    """An action whose keys work anywhere in the window while `owner` is visible.

    The slot of a checkable one is given the new state; any other slot gets no arguments.
    """
    made = QAction(text, owner, checkable=checkable)
    bound = ([QKeySequence(k)] if isinstance(k, str) else QKeySequence.keyBindings(k) for k in keys)
    made.setShortcuts(list(dict.fromkeys(key for each in bound for key in each)))
    if keys:
        key = made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        made.setToolTip(f"{made.iconText()} ({key})")
    if icon:
        set_icon(made, icon)
        made.setIconVisibleInMenu(False)
    if slot is not None:
        made.triggered.connect(lambda: slot(made.isChecked()) if checkable else slot())
    owner.addAction(made)
    return made


def button(command: QAction, with_text: bool = False) -> QToolButton:
    made = QToolButton(autoRaise=True)
    made.setDefaultAction(command)
    made.setAccessibleName(command.iconText())
    if with_text:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return made


def debounce(
    owner: QObject, slot: Callable[[], Any], *signals: SignalInstance, wait: int = 60
) -> None:
    """Call `slot` `wait` milliseconds after any of `signals`, once for all that come meanwhile."""
    timer = with_properties(QTimer(owner, singleShot=True, interval=wait), objectName="debounce")
    timer.timeout.connect(slot)
    for signal in signals:
        signal.connect(lambda *_: timer.isActive() or timer.start())
