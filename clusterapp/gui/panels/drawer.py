"""The tabs under the canvas. Each is built when first opened."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QSizePolicy,
    QSplitter,
    QStackedWidget,
    QStyle,
    QStyleOptionTab,
    QTabBar,
    QWidget,
)

from clusterapp.gui.parts.theme import set_icon
from clusterapp.gui.parts.widgets import action, button, column, row, with_properties
from clusterapp.messages import shown, tr

_SHARE = 0.42
_UNBOUNDED = 16_777_215


class _Tabs(QTabBar):
    open = False

    def initStyleOption(self, option: QStyleOptionTab, place: int) -> None:
        super().initStyleOption(option, place)
        if not self.open:
            option.state &= ~QStyle.StateFlag.State_Selected


class Drawer(QWidget):
    """Closed, only the tabs show, and the canvas has the room.

    A title is a `term`: it is English in every language, and only its tab shows the translation.
    """

    def __init__(self, builders: dict[str, Callable[[], QWidget]]) -> None:
        super().__init__()
        self._builders = builders
        self.titles = tuple(builders)
        self._built: dict[str, QWidget] = {}
        self._height = 0
        self.bar = with_properties(
            _Tabs(expanding=False, documentMode=True), accessibleName=tr("Tables and charts")
        )
        self.bar.setShape(QTabBar.Shape.RoundedNorth)
        self.bar.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for title in builders:
            self.bar.addTab(shown(title))
        self.pages = QStackedWidget()
        self.pages.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.pages.setMinimumHeight(120)
        self.toggle = action(
            self, tr("&Tables and Charts"), self._toggle, "Ctrl+T", icon="chevron-up"
        )
        self.setLayout(column(row((self.bar, 1), button(self.toggle)), (self.pages, 1), spacing=0))
        self.bar.tabBarClicked.connect(self._clicked)
        self.bar.currentChanged.connect(lambda place: self.open(self.titles[place]))
        self.close_page()

    @property
    def title(self) -> str:
        """Of the open tab; empty if none is."""
        return "" if self.pages.isHidden() else self.titles[self.bar.currentIndex()]

    @property
    def code(self) -> str:
        """The open tab, as a project stores it."""
        return self.title.lower()

    def open_code(self, code: object) -> None:
        self.open(next((title for title in self.titles if title.lower() == code), ""))

    def page(self, title: str) -> QWidget:
        if title not in self._built:
            self._built[title] = self._builders[title]()
            self.pages.addWidget(self._built[title])
        return self._built[title]

    def open(self, title: str) -> None:
        if title not in self._builders:
            self.close_page()
            return
        was_closed = self.pages.isHidden()
        self.pages.setCurrentWidget(self.page(title))
        self.pages.show()
        self.bar.open = True
        self.bar.setCurrentIndex(self.titles.index(title))
        if was_closed:
            self.setMaximumHeight(_UNBOUNDED)
            set_icon(self.toggle, "chevron-down")
            self._take_room(self._height)

    def close_page(self) -> None:
        self._height = self.height() if self.pages.isVisible() else self._height
        self.pages.hide()
        self.bar.open = False
        self.setMaximumHeight(self.bar.sizeHint().height() + 2)
        self._take_room(self.maximumHeight())
        set_icon(self.toggle, "chevron-up")

    def _take_room(self, height: int) -> None:
        """0 is the usual share."""
        if isinstance(splitter := self.parent(), QSplitter):
            height = height or int(_SHARE * splitter.height())
            splitter.setSizes([splitter.height() - height, height])

    def _toggle(self) -> None:
        self._clicked(self.bar.currentIndex())

    def _clicked(self, place: int) -> None:
        title = self.titles[place] if place >= 0 else ""  # -1 is a click beside the tabs.
        self.open("" if title == self.title else title)
