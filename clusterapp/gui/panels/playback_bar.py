"""The buttons, scrubber and caption for stepping through a run."""

import sys

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QSlider, QWidget

from clusterapp.gui.parts.theme import set_icon
from clusterapp.gui.parts.widgets import (
    Choice,
    Text,
    action,
    button,
    column,
    row,
    tip,
    with_properties,
)
from clusterapp.gui.state.workspace import Workspace
from clusterapp.messages import tr

_SPEEDS = {speed: f"{speed:g}×" for speed in (0.5, 1, 2, 5, 20, 100, 500)}
_CAPTION_LINES = 3

# Qt's Ctrl is ⌘ on macOS, where ⌘Space opens Spotlight.
_PLAY_KEY = "Ctrl+Shift+P" if sys.platform == "darwin" else "Ctrl+Space"


class PlaybackBar(QWidget):
    """Page Up and Page Down, which clickers send, work anywhere; arrows work on the `canvas`."""

    def __init__(self, workspace: Workspace, canvas: QWidget) -> None:
        super().__init__()
        self._workspace = workspace
        player, session = workspace.player, workspace.session
        self.first = action(
            self, tr("&First Step"), player.rewind, "Ctrl+Home", icon="skip-previous"
        )
        self.back = action(self, tr("Step &Back"), player.back, "PgUp", icon="chevron-left")
        self.play = action(self, tr("&Play or Pause"), player.toggle, _PLAY_KEY, icon="play")
        self.forward = action(
            self, tr("Step For&ward"), player.forward, "PgDown", icon="chevron-right"
        )
        self.last = action(self, tr("&Last Step"), player.to_end, "Ctrl+End", icon="skip-next")
        self.commands = self.first, self.back, self.play, self.forward, self.last
        keys = "Home", "Left", "Space", "Right", "End"  # untranslated
        for key, command in zip(keys, self.commands, strict=True):
            shortcut = QShortcut(QKeySequence(key), canvas)
            shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            shortcut.activated.connect(command.trigger)
        self.scrubber = with_properties(
            QSlider(Qt.Orientation.Horizontal), accessibleName=tr("Step")
        )
        self.scrubber.valueChanged.connect(player.scrub)
        space = QShortcut(QKeySequence(Qt.Key.Key_Space), self.scrubber)
        space.setContext(Qt.ShortcutContext.WidgetShortcut)
        space.activated.connect(self.play.trigger)
        self.counter = Text(wrap=False)
        self.speed = Choice(tr("Playback speed"))
        self.speed.setMinimumContentsLength(3)
        self.speed.offer(_SPEEDS, 1)
        self.speed.setToolTip(tr("Playback speed"))
        self.speed.activated.connect(lambda: player.set_speed(self.speed.value))
        self.speed.activated.connect(lambda: canvas.setFocus())
        self.caption = Text()
        self.caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.caption.setAccessibleName(tr("What this step does"))
        buttons = row(*map(button, self.commands), spacing=0)
        controls = row(buttons, (self.scrubber, 1), self.counter, self.speed)
        self.setLayout(column(controls, self.caption, spacing=2))
        self.set_magnification(1.0)
        self._was_playing = False
        for signal in (player.changed, session.state_changed, session.can_run_changed):
            signal.connect(self._refresh)

    def set_magnification(self, magnification: float) -> None:
        self.caption.set_look(magnification * 1.05)
        # A fixed height keeps the canvas still from step to step.
        self.caption.setFixedHeight(_CAPTION_LINES * self.caption.fontMetrics().lineSpacing() + 2)

    def _refresh(self) -> None:
        player, session = self._workspace.player, self._workspace.session
        for command in self.commands:
            command.setEnabled(session.can_run and session.error is None)
        if player.playing != self._was_playing:
            self._was_playing = player.playing
            set_icon(self.play, "pause" if player.playing else "play")
        total = 0 if player.trace is None else len(player.trace)
        with QSignalBlocker(self.scrubber):
            self.scrubber.setRange(0, max(total - 1, 0))
            self.scrubber.setValue(player.index)
        self.scrubber.setEnabled(total > 1)
        self.counter.setText(f"{player.index + 1:,} / {total:,}" if total else "")
        self.counter.setMinimumWidth(self.fontMetrics().horizontalAdvance(f"{total:,} / {total:,}"))
        step = player.step
        self.caption.setVisible(player.engaged)
        self.caption.setText(step.caption if step else tr("Working…"))
        self.caption.setToolTip(tip(step.caption) if step else "")
