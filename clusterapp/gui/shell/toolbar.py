"""The canvas tools, as buttons with a key each."""

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QToolBar

from clusterapp.gui.canvas.tools import TOOLS, Tool, Toolbox
from clusterapp.gui.parts.widgets import action, tip, with_properties
from clusterapp.messages import shown, tr


class ToolBar(QToolBar):
    def __init__(self, toolbox: Toolbox) -> None:
        super().__init__(tr("Tools"), movable=False, iconSize=QSize(18, 18))
        with_properties(self, objectName="tools")
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggleViewAction().setVisible(False)
        self._toolbox = toolbox
        self._group = QActionGroup(self)
        self.tools: dict[str, QAction] = {}
        self._listed: list[Tool] = []
        self._divider = self.addSeparator()
        for tool in TOOLS:
            self.add_tool(tool)
        self.snap = action(self, tr("Snap"), toolbox.set_snap, "G", icon="grid", checkable=True)
        self.snap.setToolTip(tr("Snap to the grid (G)"))
        toolbox.changed.connect(self._refresh)
        self._refresh()

    def add_tool(self, tool: Tool) -> None:
        choose = self._toolbox.choose
        name = shown(tool.name)
        made = action(self, name, lambda _: choose(tool), tool.key, icon=tool.icon, checkable=True)
        made.setToolTip(tip(f"{name} ({tool.key})\n{tool.hint}"))
        self.insertAction(self._divider, made)
        self.tools[tool.name] = self._group.addAction(made)
        self._listed.append(tool)
        if tool.edits:
            made.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Asks before a tool's key allows edits: the letter may have been meant for a list."""
        document = self._toolbox.document
        held = event.type() == QEvent.Type.Shortcut and not document.editable
        if held and isinstance(watched, QAction):
            document.edit_held.emit(watched.trigger)
        return held

    def _refresh(self) -> None:
        for tool in self._listed:
            self.tools[tool.name].setVisible(self._toolbox.offers(tool))
        self.tools[self._toolbox.tool.name].setChecked(True)
        self.snap.setChecked(self._toolbox.snap)
